/* The sums of pairs: a group of lanes for each when they are many, and many warps for each when they are few.
 */
#include "dtw/cuda/card.h"
#include "dtw/cuda/plan.h"
#include "runtime/loan.h"

static wm_workload workload_of(const wm_warp_rules *rules, const wm_pairs *pairs, int32_t lane_rows) {
    const wm_band band = wm_band_of(rules->radius, pairs->a.longest, pairs->b.longest);
    const int64_t slant = wm_max(pairs->a.longest - pairs->b.shortest, pairs->b.longest - pairs->a.shortest);
    return (wm_workload){.matrices = pairs->count,
                         .rows = pairs->a.longest,
                         .columns = pairs->b.longest,
                         .diagonals = (int64_t)band.highest - band.lowest + 1,
                         .most_diagonals = slant + 2 * wm_min(rules->radius, pairs->b.longest) + 1,
                         .lane_rows = lane_rows};
}

/* Tall lanes take no band. */
static wm_team_plan plan_pairs(const wm_worker *worker, const wm_warp_rules *rules, const wm_pairs *pairs) {
    const int32_t most = wm_lane_rows(rules), banded = (int32_t)wm_min(most, WM_SHORT_LANE);
    const wm_team_plan plan =
        wm_plan_teams(worker, rules, workload_of(rules, pairs, banded), wm_card_room(worker));
    if (most == banded || rules->radius < wm_min(pairs->a.longest, pairs->b.longest) - 1) return plan;
    const wm_team_plan tall =
        wm_plan_teams(worker, rules, workload_of(rules, pairs, most), wm_card_room(worker));
    return tall.cycles < plan.cycles ? tall : plan;
}

static wm_status fill_by_groups(wm_worker *worker, const wm_warp_rules *rules, const wm_pairs *pairs) {
    wm_team_plan plan = plan_pairs(worker, rules, pairs);
    wm_loan edges;
    wm_status status = wm_borrow(worker, plan.edge_bytes, &edges);
    plan.teams.edges = edges.data;
    if (status == WM_OK)
        status = wm_launched(worker, wm_launch_pairs(worker->stream, rules, pairs, &plan.teams));
    wm_repay(&edges);
    return status;
}

static int64_t edge_bytes_of(const wm_warp_rules *rules, const wm_pairs *pairs) {
    return pairs->b.longest * wm_cell_bytes(rules);
}

/* The strips of a matrix run side by side only where its band is wider than a strip is high. */
static bool suits_patches(const wm_worker *worker, const wm_warp_rules *rules, const wm_pairs *pairs) {
    const wm_workload workload = workload_of(rules, pairs, wm_lane_rows(rules));
    const int64_t height = (int64_t)WM_WARP_LANES * workload.lane_rows;
    return pairs->count < wm_resident_warps(worker) && workload.rows > height &&
           workload.diagonals > height &&
           pairs->count <= wm_max(wm_card_room(worker) / edge_bytes_of(rules, pairs), WM_BLOCK_WARPS);
}

static char *carve_with_edges(wm_carver *carver, wm_patches *patches, int64_t edge_bytes) {
    wm_carve_patches(carver, patches);
    return wm_carve(carver, patches->count * edge_bytes);
}

static wm_status fill_as_patches(wm_worker *worker, const wm_warp_rules *rules, const wm_pairs *pairs) {
    const int64_t edge_bytes = edge_bytes_of(rules, pairs);
    wm_patches patches = {.count = pairs->count,
                          .strips = pairs->count * wm_patch_strips(rules, pairs->a.longest)};
    wm_carver carver = {0};
    carve_with_edges(&carver, &patches, edge_bytes);
    wm_loan memory;
    wm_status status = wm_borrow(worker, carver.used, &memory);
    if (status != WM_OK) return status;
    char *edges = carve_with_edges(&(wm_carver){memory.data, 0}, &patches, edge_bytes);
    status =
        wm_launched(worker, wm_launch_patching(worker->stream, rules, pairs, &patches, edges, edge_bytes));
    if (status == WM_OK) status = wm_fill_patches(worker, rules, &patches, pairs->b.longest, 0);
    if (status == WM_OK)
        status = wm_launched(worker, wm_launch_delivery(worker->stream, rules, pairs, patches.sums));
    wm_repay(&memory);
    return status;
}

wm_status wm_fill_pairs(wm_worker *worker, const wm_warp_rules *rules, const wm_pairs *pairs) {
    return suits_patches(worker, rules, pairs) ? fill_as_patches(worker, rules, pairs)
                                               : fill_by_groups(worker, rules, pairs);
}

/* A sum is the same either way round. The groups of a warp should read the same columns, so the rack with
 * more series lies down the rows; but not one of far shorter series, which would leave lanes idle. */
static bool should_turn(const wm_comparison *comparison) {
    enum { FAR = 8 };
    const wm_rack *a = &comparison->a, *b = &comparison->b;
    if (b->longest / FAR > a->longest) return true;
    return a->longest / FAR <= b->longest && (b->count > a->count || (a->stride == 0 && !a->spans));
}

static wm_pairs pairs_of(const wm_comparison *comparison) {
    const bool turned = comparison->meeting != WM_TRIANGLE && should_turn(comparison);
    wm_pairs pairs = {.a = turned ? comparison->b : comparison->a,
                      .b = turned ? comparison->a : comparison->b,
                      .out = comparison->out,
                      .mirror = comparison->mirror,
                      .a_pitch = turned ? 1 : comparison->pitch,
                      .b_pitch = turned ? comparison->pitch : 1,
                      .sums = comparison->sums,
                      .only_infinite = comparison->only_infinite};
    pairs.a_count = pairs.a.count;
    pairs.b_count = pairs.b.count;
    pairs.count = pairs.a_count;
    if (comparison->meeting == WM_ZIPPED) {
        pairs.order = WM_IN_STEP;
    } else if (comparison->meeting == WM_CROSSED) {
        pairs.order = WM_CROSSING;
        pairs.count *= pairs.b_count;
    } else {
        pairs.order = WM_FOLDED_TRIANGLE;
        pairs.count = pairs.count * (pairs.count + 1) / 2;
    }
    return pairs;
}

wm_status wm_card_compare(wm_worker *worker, const wm_warp_rules *rules, const wm_comparison *comparison,
                          bool *overflowed) {
    wm_pairs pairs = pairs_of(comparison);
    uint32_t tally = 0;
    wm_loan flag = {0};
    wm_status status = wm_upload_flush(worker);
    if (status == WM_OK) status = wm_borrow(worker, sizeof tally, &flag);
    pairs.tally = flag.data;
    if (status == WM_OK) status = wm_stream_zero(worker->ctx, worker->stream, pairs.tally, sizeof tally);
    if (status == WM_OK) status = wm_fill_pairs(worker, rules, &pairs);
    if (status == WM_OK) status = wm_download_to(worker, &tally, pairs.tally, sizeof tally);
    wm_repay(&flag);
    if (tally) *overflowed = true;
    return status;
}
