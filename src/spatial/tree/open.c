/* Opening a tree. Checksums catch accidents; the other checks make sure that even a file whose checksums were
 * made to fit gives a tree whose answers are true of its shapes. No allocation is out of proportion to the
 * file. */
#include <inttypes.h>
#include <stdio.h>

#include "formats/index.h"
#include "runtime/error.h"
#include "runtime/progress.h"
#include "runtime/spill.h"
#include "spatial/backend.h"
#include "spatial/layer/kinds.h"
#include "spatial/tree/file.h"
#include "spatial/tree/replica.h"

enum { POLL_EVERY = 1 << 18 };

typedef struct opening {
    wm_worker host;
    wm_sealed file;
    wm_tree_plan plan;
    int64_t sizes[WM_FILE_PARTS];
    const char *parts[WM_FILE_PARTS];
    wm_loaded shapes;
    wm_replica replica;
} opening;

/* ---- The header ---- */

static wm_status recognise(wm_source *source) {
    enum { TELLING = 4 }; /* bytes of the magic number, which even a copy as text leaves alone */
    const wm_status status = wm_source_fill(source, TELLING);
    if (status != WM_OK) return status;
    const int64_t size = wm_min(wm_source_available(source), TELLING);
    if (size > 0 && wm_source_has(source, WM_TREE_MAGIC, (size_t)size)) return WM_OK;
    const char *what = size == 0             ? "empty"
                       : wm_is_index(source) ? "an index of sequences"
                                             : "some other file";
    return wm_fail(source->ctx, WM_EFORMAT, "%s: this is %s, not a spatial tree that warpmatch saved",
                   source->path, what);
}

static bool is_possible(const wm_tree_header *header) {
    const int64_t counts[] = {header->rows, header->entries, header->members, header->paths,
                              header->vertices};
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++)
        if (counts[i] < 0 || counts[i] > WM_MAX_SHAPES) return false;
    if (header->kind > WM_COLLECTION || header->has_ids > 1 || header->zero || header->entries > header->rows)
        return false;
    const wm_nesting *nesting = &wm_nestings[header->kind];
    if (nesting->depth == 0) return header->members == 0 && header->paths == 0 && header->vertices == 0;
    return (nesting->members > 0 || header->members == header->rows) &&
           (nesting->paths > 0 || header->paths == header->members);
}

static wm_status read_plan(opening *job) {
    wm_tree_header header = {0};
    wm_status status = recognise(job->file.source);
    if (status == WM_OK) status = wm_sealed_read_header(&job->file, &header);
    if (status != WM_OK) return status;
    if (!is_possible(&header)) return wm_sealed_fail(&job->file, "its header is impossible");
    job->plan = (wm_tree_plan){(wm_shape_kind)header.kind, header.has_ids, header.rows, header.entries, {0}};
    if (wm_has_outlines(job->plan.kind))
        job->plan.outlines = (wm_outline_counts){header.rows, header.members, header.paths, header.vertices};
    return WM_OK;
}

static wm_status find_parts(opening *job) {
    const wm_status status = wm_sealed_obtain(&job->file, wm_tree_file_sizes(&job->plan, job->sizes));
    if (status != WM_OK) return status;
    job->parts[0] = wm_sealed_body(&job->file);
    for (int part = 1; part < WM_FILE_PARTS; part++)
        job->parts[part] = job->parts[part - 1] + job->sizes[part - 1];
    return wm_sealed_verify(&job->file, NULL, NULL);
}

/* ---- The shapes ---- */

static wm_strided items_of(const opening *job, int part, int64_t offset, int64_t step, int64_t item_bytes) {
    return (wm_strided){job->sizes[part] ? job->parts[part] + offset : NULL, step, item_bytes};
}

/* Describes the shapes as a caller would. False if some offsets do not span the list that they cut. */
static bool describe_shapes(const opening *job, wm_input *input) {
    const wm_outline_counts counts = job->plan.outlines;
    const int64_t lengths[] = {counts.rows, counts.members, counts.paths, counts.vertices};
    *input = (wm_input){
        .kind = job->plan.kind == WM_MULTIPOLYGON ? WM_POLYGON : job->plan.kind,
        .device = {WM_CPU, 0},
        .rows = counts.rows,
        .vertices = counts.vertices,
        .coordinates = {items_of(job, WM_VERTEX_PART, offsetof(wm_xy, x), sizeof(wm_xy), sizeof(double)),
                        items_of(job, WM_VERTEX_PART, offsetof(wm_xy, y), sizeof(wm_xy), sizeof(double))},
        .dimensions = items_of(job, WM_DIMENSION_PART, 0, 1, 1),
        .is_arranged = true,
        .name = "its shapes"};
    for (int list = 0, level = 0; list < 3; list++) {
        const wm_strided offsets =
            items_of(job, WM_ROW_MEMBERS_PART + list, 0, sizeof(int32_t), sizeof(int32_t));
        if (!offsets.first) continue;
        if (wm_integer_at(&offsets, 0) != 0 || wm_integer_at(&offsets, lengths[list]) != lengths[list + 1])
            return false;
        input->offsets[level] = offsets;
        input->lengths[level++] = lengths[list];
    }
    return true;
}

static wm_status load_shapes(opening *job) {
    wm_input input;
    if (!describe_shapes(job, &input))
        return wm_sealed_fail(&job->file, "its offsets do not match its header");
    const wm_status status = wm_input_load(&job->host, &input, 0, input.rows, INT64_MAX, &job->shapes);
    job->replica.blocks[WM_OUTLINE_BLOCK] = job->shapes.outline_block;
    job->shapes.outline_block = (wm_loan){0};
    return status == WM_EINVAL ? wm_sealed_fail(&job->file, wm_context_error(job->host.ctx)) : status;
}

/* ---- The entries ---- */

static void copy_part(const opening *job, int part, void *to) {
    if (job->sizes[part] > 0) memcpy(to, job->parts[part], (size_t)job->sizes[part]);
}

static void copy_entries(const opening *job) {
    const wm_pack *pack = &job->replica.pack;
    const wm_boxes *entries = &pack->level[0];
    copy_part(job, WM_XMIN_PART, entries->xmin);
    copy_part(job, WM_YMIN_PART, entries->ymin);
    copy_part(job, WM_XMAX_PART, entries->xmax);
    copy_part(job, WM_YMAX_PART, entries->ymax);
    copy_part(job, WM_ROW_PART, pack->rows);
    copy_part(job, WM_ID_PART, job->replica.ids);
    for (int64_t i = entries->count; i % WM_FANOUT != 0; i++) {
        wm_set_box(entries, i, wm_absent_box());
        pack->rows[i] = 0;
    }
}

static const char *flaw_of_entry(const opening *job, wm_box box, int32_t row) {
    if (row < 0 || row >= job->plan.rows) return "has a row that is out of range";
    if (job->plan.kind == WM_BOX) return box.xmin <= box.xmax && box.ymin <= box.ymax ? NULL : "is not a box";
    if (job->plan.kind == WM_POINT) return isfinite(box.xmin) && isfinite(box.ymin) ? NULL : "is not a point";
    const wm_box own = wm_row_box(&job->shapes.boxes, row);
    const bool same =
        box.xmin == own.xmin && box.ymin == own.ymin && box.xmax == own.xmax && box.ymax == own.ymax;
    return same ? NULL : "is not the box of its shape";
}

static wm_status fail_numbered(const opening *job, const char *noun, int64_t number, const char *flaw) {
    char cause[WM_TEXT_SIZE];
    snprintf(cause, sizeof cause, "%s %" PRId64 " %s", noun, number, flaw);
    return wm_sealed_fail(&job->file, cause);
}

static wm_status check_entries(const opening *job) {
    const wm_pack *pack = &job->replica.pack;
    wm_status status = WM_OK;
    for (int64_t i = 0; i < job->plan.entries && status == WM_OK; i++) {
        const char *flaw = flaw_of_entry(job, wm_box_at(&pack->level[0], i), pack->rows[i]);
        if (flaw) return fail_numbered(job, "entry", i, flaw);
        if (i % POLL_EVERY == 0) status = wm_progress_add(job->host.ctx, 0);
    }
    return status;
}

/* A mark for each row would be quicker, but a small file may have very many rows that are null. */
static wm_status check_rows_differ(opening *job) {
    wm_words sorted = {.count = job->plan.entries};
    wm_status status = wm_borrow_or_spill(&job->host, sorted.count * (int64_t)sizeof(uint64_t), &sorted.loan);
    uint64_t *rows = sorted.loan.data;
    for (int64_t i = 0; i < sorted.count && status == WM_OK; i++)
        rows[i] = (uint64_t)job->replica.pack.rows[i];
    if (status == WM_OK) status = wm_spatial_cpu.sort(&job->host, &sorted, 0, 32);
    rows = sorted.loan.data;
    for (int64_t i = 1; i < sorted.count && status == WM_OK; i++)
        if (rows[i] == rows[i - 1]) status = fail_numbered(job, "row", (int64_t)rows[i], "has two entries");
    wm_repay(&sorted.loan);
    return status;
}

static wm_status read_tree(opening *job, wm_rtree **out) {
    wm_status status = read_plan(job);
    if (status == WM_OK) status = find_parts(job);
    if (status == WM_OK && wm_has_outlines(job->plan.kind)) status = load_shapes(job);
    if (status == WM_OK) status = wm_replica_borrow(&job->host, &job->plan, &job->replica);
    if (status == WM_OK) copy_entries(job);
    wm_sealed_release(&job->file);
    if (status == WM_OK) status = check_entries(job);
    wm_loaded_release(&job->shapes);
    if (status == WM_OK) status = check_rows_differ(job);
    if (status == WM_OK)
        status = wm_tree_adopt(&job->host, &job->plan, &job->replica, (wm_device){WM_CPU, 0},
                               job->file.source->path, out);
    wm_replica_release(&job->replica);
    return status;
}

wm_status wm_rtree_read(wm_context *ctx, const char *path, wm_rtree **out) {
    *out = NULL;
    if (!path || !*path) return wm_fail(ctx, WM_EINVAL, "the name of the tree's file is empty");
    opening job = {.host.ctx = ctx, .file.format = &wm_tree_format};
    wm_rtree *tree = NULL;
    wm_progress_begin(ctx, "reading", (double)wm_source_size(path));
    wm_status status = wm_source_open(ctx, path, &job.file.source);
    if (status == WM_OK) status = read_tree(&job, &tree);
    wm_source_free(job.file.source);
    status = wm_progress_end(ctx, status);
    if (status == WM_OK)
        *out = tree;
    else
        wm_rtree_free(tree);
    return status;
}
