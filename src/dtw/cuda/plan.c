#include "dtw/cuda/plan.h"

#include "runtime/arithmetic.h"

/* In issue slots of a warp, from the machine code and from timings on an H100. A group's share of a step is
 * its traffic with memory, which the lanes of one group have in common. */
enum { SLOTS_PER_STEP = 30, SLOTS_PER_GROUP_STEP = 2, SLOTS_PER_STRIP = 150, SLOTS_PER_ROW = 4 };

/* Edges that outgrow the cache are read and written at the speed of memory: two and a half bytes a slot. */
enum { CACHED_EDGE_BYTES = 40 << 20 };
static const double SLOTS_PER_UNCACHED_BYTE = 0.4;

enum { SCHEDULERS = 4 }; /* of a multiprocessor */

/* How long a scheduler takes over up to four warps, in units of one warp's slots. Few leave it waiting for
 * memory, unless they read ahead. */
static const double TURNS[2][WM_RESIDENT_BLOCKS + 1] = {{0, 2, 2.6, 3.3, 4}, {0, 1.5, 2.05, 3, 4}};

static int64_t slots_per_cell(const wm_warp_rules *rules, bool labelled) {
    const int64_t costs = rules->channels > 1 ? 3 * (int64_t)rules->channels + 1 : 2 + rules->weighted;
    return (costs + 2) * (rules->wide ? 2 : 1) + (labelled ? 4 : 0);
}

static double warp_slots(const wm_warp_rules *rules, wm_workload workload, int32_t lanes) {
    const int64_t height = (int64_t)lanes * workload.lane_rows, strips = wm_divide_up(workload.rows, height);
    const int64_t columns = wm_min(workload.columns, workload.diagonals + height + WM_STEP_COLUMNS);
    const int64_t drain = wm_min(lanes, wm_divide_up(workload.rows, workload.lane_rows)) - 1;
    const int64_t column = workload.lane_rows * slots_per_cell(rules, workload.labelled);
    const int64_t step = SLOTS_PER_STEP + SLOTS_PER_GROUP_STEP * (WM_WARP_LANES / lanes);
    const int64_t whole = columns / WM_STEP_COLUMNS, single = columns % WM_STEP_COLUMNS;
    const int64_t strip = SLOTS_PER_STRIP + (int64_t)SLOTS_PER_ROW * workload.lane_rows +
                          (whole ? (whole + drain) * (WM_STEP_COLUMNS * column + step) : 0) +
                          (single ? (single + drain) * (column + step) : 0);
    return (double)strips * (double)strip;
}

static wm_team_plan plan_with(const wm_worker *worker, const wm_warp_rules *rules, wm_workload workload,
                              int32_t lanes, int64_t room) {
    const int64_t groups = WM_WARP_LANES / lanes, warps = wm_divide_up(workload.matrices, groups);
    const int64_t height = (int64_t)lanes * workload.lane_rows;
    const int64_t edge_columns =
        wm_min(workload.columns, workload.most_diagonals + height + 2 * WM_STEP_COLUMNS);
    const int64_t edge_steps = workload.rows > height ? wm_divide_up(edge_columns, WM_STEP_COLUMNS) : 0;
    const int64_t warp_bytes =
        groups * edge_steps * WM_STEP_COLUMNS * wm_cell_bytes(rules) * (workload.labelled ? 2 : 1);

    int64_t resident = wm_min(warps, wm_resident_warps(worker));
    if (warp_bytes > 0 && resident * warp_bytes > room)
        resident = wm_min(resident, wm_max(room / (warp_bytes * WM_BLOCK_WARPS), 1) * WM_BLOCK_WARPS);
    const int64_t schedulers = (int64_t)SCHEDULERS * worker->card->properties.multiprocessors;
    const int64_t waves = warps / resident, rest = warps % resident;
    const double *table = TURNS[workload.reads_ahead && rules->channels == 1];
    const double turns =
        (double)waves * table[wm_divide_up(resident, schedulers)] + table[wm_divide_up(rest, schedulers)];
    const int64_t strips = wm_divide_up(workload.rows, height);
    const double traffic =
        resident * warp_bytes > CACHED_EDGE_BYTES ? 2 * (double)strips * (double)warp_bytes : 0;
    const double slots = fmax(warp_slots(rules, workload, lanes), traffic * SLOTS_PER_UNCACHED_BYTE);
    return (wm_team_plan){.teams = {.edge_steps = (int32_t)edge_steps,
                                    .lane_rows = workload.lane_rows,
                                    .lanes = lanes,
                                    .blocks = (int32_t)wm_divide_up(resident, WM_BLOCK_WARPS)},
                          .edge_bytes = resident * warp_bytes,
                          .cycles = turns * slots};
}

wm_team_plan wm_plan_teams(const wm_worker *worker, const wm_warp_rules *rules, wm_workload workload,
                           int64_t room) {
    wm_team_plan best = plan_with(worker, rules, workload, WM_WARP_LANES, room);
    for (int32_t lanes = WM_WARP_LANES - 1; lanes >= 1; lanes--) {
        const wm_team_plan plan = plan_with(worker, rules, workload, lanes, room);
        if (plan.edge_bytes <= room && plan.cycles < best.cycles) best = plan;
    }
    return best;
}
