/* Reading opens the passes afresh, as their phase did, and then moves each on to where it was. Every number
 * that serves as an index, a size or a score is checked against what was read before it. */
#include "align/long/archive.h"

#include <string.h>

#include "align/small.h"
#include "formats/sealed.h"
#include "runtime/error.h"
#include "runtime/spill.h"

/* ---- Numbers and arrays ---- */

static bool is_loading(const wm_archive *a) { return !a->output && a->status == WM_OK; }

wm_status wm_fail_damaged_checkpoint(wm_context *ctx, const char *path) {
    return wm_fail(ctx, WM_EFORMAT, "%s: the checkpoint is damaged; remove it to start afresh", path);
}

bool wm_archive_require(wm_archive *archive, bool condition) {
    if (!condition && archive->status == WM_OK)
        archive->status = wm_fail_damaged_checkpoint(archive->ctx, archive->path);
    return archive->status == WM_OK;
}

void wm_archive_bytes(wm_archive *archive, void *bytes, int64_t size) {
    if (archive->status != WM_OK || size == 0) return;
    if (archive->output) {
        archive->checksum = wm_checksum(archive->checksum, bytes, size);
        archive->status = wm_output_write(archive->ctx, archive->output, bytes, size);
    } else if (wm_archive_require(archive, size <= archive->end - archive->next)) {
        memcpy(bytes, archive->next, (size_t)size);
        archive->next += size;
    }
}

/* Gives the number that was written or read, or 0 after a failure. */
static int64_t number(wm_archive *a, int64_t value, int64_t low, int64_t high) {
    wm_archive_bytes(a, &value, sizeof value);
    return wm_archive_require(a, value >= low && value <= high) ? value : 0;
}

static void field(wm_archive *a, int32_t *value, int64_t low, int64_t high) {
    const int64_t read = number(a, *value, low, high);
    if (!a->output) *value = (int32_t)read;
}

static bool flag(wm_archive *a, bool value) { return number(a, value, 0, 1) == 1; }

/* When reading, the array whose pointer is at `place` is allocated, if the file is long enough to fill it. */
static bool room_for(wm_archive *a, int64_t count, size_t item_size, void *place) {
    if (is_loading(a) && wm_archive_require(a, count <= (a->end - a->next) / (int64_t)sizeof(int32_t)))
        a->status = wm_alloc_zeroed_or_spill(a->ctx, count, item_size, place);
    return a->status == WM_OK;
}

static int64_t most_score(const wm_scoring *scoring, wm_area area) {
    return wm_min(area.rows, area.columns) * wm_gain(scoring);
}

static void entries(wm_archive *a, const wm_pass *pass, wm_edge edge) {
    const int64_t count = edge.end - edge.begin, most = most_score(pass->scoring, pass->course.area);
    if (a->status != WM_OK || count == 0) return;
    wm_archive_bytes(a, edge.cells + edge.begin, count * (int64_t)sizeof *edge.cells);
    if (edge.labels) wm_archive_bytes(a, edge.labels + edge.begin, count * (int64_t)sizeof *edge.labels);
    for (int64_t k = edge.begin; k < edge.end && is_loading(a); k++) {
        const wm_edge_cell cell = edge.cells[k];
        wm_archive_require(a, wm_min(cell.h, cell.gap) >= pass->floor && wm_max(cell.h, cell.gap) <= most);
    }
}

static void peaks(wm_archive *a, int32_t *values, int64_t rows, int64_t most) {
    const int64_t count = wm_divide_up(rows, WM_STRIPE);
    wm_archive_bytes(a, values, count * (int64_t)sizeof *values);
    for (int64_t k = 0; k < count && is_loading(a); k++) wm_archive_require(a, values[k] <= most);
}

static wm_window window(wm_archive *a, wm_window value, int64_t low, int64_t high) {
    if (!flag(a, value.begin < value.end)) return (wm_window){0, 0};
    field(a, &value.begin, low, high);
    field(a, &value.end, (int64_t)value.begin + 1, high);
    return value;
}

static void point(wm_archive *a, wm_point *value, wm_point first, wm_point last) {
    field(a, &value->row, first.row, last.row);
    field(a, &value->column, first.column, last.column);
}

/* ---- Passes ---- */

static void cuts(wm_archive *a, wm_pass *pass) {
    const int64_t count = number(a, pass->cut_count, 0, pass->cuts ? WM_MOST_SECTIONS : 0);
    for (int64_t k = 0; k < count && a->status == WM_OK; k++) {
        wm_cut cut = a->output ? pass->cuts[k] : (wm_cut){0};
        field(a, &cut.row, k > 0 ? pass->cuts[k - 1].row + 1 : 1, pass->area.rows - 1);
        cut.window = window(a, cut.window, 0, pass->area.columns);
        if (is_loading(a)) a->status = wm_pass_add_cut(pass, cut.row, cut.window);
        if (a->status != WM_OK) return;
        entries(a, pass,
                (wm_edge){pass->cuts[k].cells, pass->cuts[k].labels, 0, cut.window.end - cut.window.begin});
    }
}

/* A tier's place on the staircase. Only a pass with cuts has a foot above the last row. */
static void tier_place(wm_archive *a, wm_pass *pass, int64_t k, bool foot) {
    const int64_t rows = pass->area.rows, cut = pass->cut_count > 0 ? pass->cuts[pass->cut_count - 1].row : 0;
    wm_tier *tier = &pass->tiers[k];
    field(a, &tier->row, k > 0 ? tier[-1].row + 1 : cut, foot ? rows : rows - 1);
    field(a, &tier->column, 0, foot ? 0 : (k > 0 ? tier[-1].column : pass->area.columns));
    const bool on_stripe = tier->row % WM_STRIPE == 0 || !(pass->peaks || pass->ceilings);
    wm_archive_require(a, tier->row == rows || (on_stripe && (!foot || pass->cuts)));
}

/* At column 0 the left edge is the border, which is made again. */
static void tier_edges(wm_archive *a, wm_pass *pass, int64_t k) {
    wm_tier *tier = &pass->tiers[k];
    field(a, &tier->corner, pass->floor, most_score(pass->scoring, pass->area));
    field(a, &tier->corner_label, INT32_MIN, INT32_MAX);
    const wm_window top = window(a, tier->top, tier->column, k > 0 ? tier[-1].column : pass->area.columns);
    if (is_loading(a)) tier->top = top;
    entries(
        a, pass,
        (wm_edge){pass->across.cells, pass->cut_count > 0 ? pass->across.labels : NULL, top.begin, top.end});
    if (tier->column == 0) return;

    const int32_t height = tier[1].row - tier->row;
    const wm_window left = window(a, (wm_window){tier->left.begin, tier->left.end}, 0, height);
    if (is_loading(a) && left.begin < left.end) {
        tier->left = (wm_edge){.begin = left.begin, .end = left.end};
        a->status = wm_pass_alloc_edge(pass, height, &tier->left);
    }
    entries(a, pass, tier->left);
}

static void staircase(wm_archive *a, wm_pass *pass) {
    const int64_t count =
        number(a, pass->tier_count, 0, wm_pass_is_done(pass) ? 0 : pass->area.rows + INT64_C(1));
    if (!wm_archive_require(a, count != 1)) return;
    if (is_loading(a) && count == 0) wm_pass_retire(pass);
    for (int64_t k = 0; k < count && a->status == WM_OK; k++) {
        if (k == pass->tier_count) a->status = wm_pass_add_tier(pass, 0);
        if (a->status == WM_OK) tier_place(a, pass, k, k + 1 == count);
    }
    for (int64_t k = 0; k < count && a->status == WM_OK; k++) tier_edges(a, pass, k);
}

static void pass_state(wm_archive *a, wm_pass *pass) {
    const int64_t most = most_score(pass->scoring, pass->course.area);
    field(a, &pass->goal, pass->course.goal, INT32_MAX);
    field(a, &pass->best.score, INT32_MIN, most);
    field(a, &pass->best.row, 0, pass->area.rows);
    field(a, &pass->best.column, 0, pass->area.columns);
    field(a, &pass->end_label, INT32_MIN, INT32_MAX);
    if (pass->peaks) peaks(a, pass->peaks, pass->area.rows, most);
    cuts(a, pass);
    staircase(a, pass);
}

/* ---- Pairs ---- */

static void waypoint(wm_archive *a, const wm_scoring *scoring, const wm_findings *pair, int64_t k) {
    wm_waypoint *to = &pair->path[k];
    const wm_waypoint from = k > 0 ? to[-1] : (wm_waypoint){.at = pair->begin};
    point(a, &to->at, k + 1 < pair->waypoints ? from.at : pair->end, k > 0 ? pair->end : pair->begin);
    if (!wm_archive_require(a, wm_area_allows(pair->plus, to->at))) return;
    const wm_area area = wm_area_between(pair->plus, from.at, to->at);
    const int64_t most = most_score(scoring, area);
    field(a, &to->score, wm_max(from.score + most + wm_floor(scoring) + 1, INT32_MIN),
          wm_min(from.score + most, INT32_MAX));
    field(a, &to->gap, 0, WM_CIGAR_DELETION);
    wm_archive_require(a, to->gap == 0 || (to->gap == wm_gap_down(area) ? area.rows : area.columns) > 0);
}

static void path(wm_archive *a, const wm_group *group, wm_findings *pair) {
    const int64_t count = number(a, pair->waypoints, 2, (int64_t)pair->plus.rows + pair->plus.columns + 2);
    if (!room_for(a, count, sizeof *pair->path, &pair->path)) return;
    pair->waypoints = count;
    for (int64_t k = 0; k < count && a->status == WM_OK; k++) waypoint(a, group->job->rules.scoring, pair, k);
}

static void findings(wm_archive *a, const wm_group *group, int64_t k) {
    const wm_rules rules = group->job->rules;
    const wm_long_pair given = group->job->pairs[group->first + k];
    wm_findings *pair = &group->pairs[k];
    const int64_t least = wm_least_score(rules, given.query.length, given.target.length);
    field(a, &pair->bound, least, most_score(rules.scoring, pair->plus));
    if (group->phase == WM_PHASE_END) return;

    field(a, &pair->score, pair->bound, most_score(rules.scoring, pair->plus));
    const bool minus = number(a, pair->minus, 0, rules.both_strands) == 1;
    if (is_loading(a)) pair->minus = minus;
    point(a, &pair->end, (wm_point){0, 0}, (wm_point){pair->plus.rows, pair->plus.columns});
    point(a, &pair->begin, (wm_point){0, 0}, pair->end);
    wm_archive_require(a, wm_area_allows(pair->plus, pair->end));
    const int64_t rows = pair->end.row - pair->begin.row;
    if (flag(a, pair->peaks) && room_for(a, wm_divide_up(rows, WM_STRIPE), sizeof *pair->peaks, &pair->peaks))
        peaks(a, pair->peaks, rows, most_score(rules.scoring, pair->plus));
    if (group->phase != WM_PHASE_BEGIN && rules.detail == WM_DETAIL_CIGAR) path(a, group, pair);
}

static void result(wm_archive *a, wm_long_pair pair, wm_long_result *r) {
    const int64_t m = pair.query.length, n = pair.target.length;
    wm_long_result read = *r;
    field(a, &read.score, INT32_MIN, INT32_MAX);
    read.strand = flag(a, r->strand < 0) ? -1 : 1;
    read.query_end = number(a, r->query_end, 0, m);
    read.target_end = number(a, r->target_end, 0, n);
    read.query_begin = number(a, r->query_begin, 0, read.query_end);
    read.target_begin = number(a, r->target_begin, 0, read.target_end);
    read.matches = number(a, r->matches, 0, m);
    read.mismatches = number(a, r->mismatches, 0, m);
    read.gap_opens = number(a, r->gap_opens, 0, m + n);
    read.gap_letters = number(a, r->gap_letters, 0, m + n);
    read.cigar_runs = number(a, r->cigar_runs, 0, m + n);
    if (is_loading(a)) *r = read;
    if (read.cigar_runs == 0 || !room_for(a, read.cigar_runs, sizeof *r->cigar, &r->cigar)) return;
    wm_archive_bytes(a, r->cigar, r->cigar_runs * (int64_t)sizeof *r->cigar);

    /* Whoever shows the alignment walks the letters by its runs. */
    int64_t query = r->query_begin, target = r->target_begin;
    for (int64_t k = 0; k < r->cigar_runs && is_loading(a); k++) {
        const uint32_t op = WM_CIGAR_OP(r->cigar[k]);
        const bool paired = op == WM_CIGAR_MATCH || op == WM_CIGAR_MISMATCH;
        wm_archive_require(a, paired || op == WM_CIGAR_INSERTION || op == WM_CIGAR_DELETION);
        query += op != WM_CIGAR_DELETION ? WM_CIGAR_LENGTH(r->cigar[k]) : 0;
        target += op != WM_CIGAR_INSERTION ? WM_CIGAR_LENGTH(r->cigar[k]) : 0;
    }
    if (is_loading(a)) wm_archive_require(a, query == r->query_end && target == r->target_end);
}

/* A cutting goes on as it was planned. Pieces that were ready for tracing may be too large for this crew. */
static void work_in_hand(wm_archive *a, wm_group *group) {
    if (group->phase == WM_PHASE_TRACE) {
        if (is_loading(a)) a->status = wm_group_cut_or_trace(group);
        return;
    }
    if (group->phase == WM_PHASE_CUT) {
        const bool recutting = flag(a, group->recutting);
        if (is_loading(a)) group->recutting = recutting;
        field(a, &group->longest_piece, 2, WM_SMALL_LENGTH);
    }
    if (is_loading(a)) a->status = wm_group_open_passes(group);
    for (int64_t p = 0; p < group->passes.count && a->status == WM_OK; p++)
        pass_state(a, &group->passes.items[p]);
}

/* Pairs whose bounds are still to be found count as not yet in hand. */
void wm_archive_job(wm_archive *archive, wm_group *group, wm_long_result *results) {
    const wm_long_job *job = group->job;
    const int64_t first = number(archive, group->first, 0, job->count);
    for (int64_t k = 0; k < first && archive->status == WM_OK; k++)
        result(archive, job->pairs[k], &results[k]);
    const int64_t count =
        number(archive, group->phase == WM_PHASE_BOUND ? 0 : group->count, 0, job->count - first);
    if (is_loading(archive)) group->first = first;
    if (count == 0) return;

    const wm_phase phase = (wm_phase)number(archive, group->phase, WM_PHASE_END, WM_PHASE_TRACE);
    if (is_loading(archive)) {
        group->phase = phase;
        archive->status = wm_group_take(group, count);
    }
    for (int64_t k = 0; k < count && archive->status == WM_OK; k++) findings(archive, group, k);
    work_in_hand(archive, group);
}
