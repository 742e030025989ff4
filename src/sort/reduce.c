/* A plain sort of views, as a job for a back end. That has two row axes and one step, which serves nearly
 * every array as it lies. The others pass through packed copies. */
#include <stdlib.h>

#include "sort/backend.h"
#include "sort/call.h"

enum { KEYS, SORTED, INDICES, PARTS };

/* Rows that continue each other in every view. Those of an absent one have no steps. */
typedef struct row_axis {
    int64_t count, steps[PARTS];
} row_axis;

static bool continues(row_axis outer, row_axis inner) {
    for (int part = 0; part < PARTS; part++)
        if (!wm_axis_continues(outer.steps[part], (wm_axis){inner.count, inner.steps[part]})) return false;
    return true;
}

/* Gives the outer axis and then the inner. False if there are more. */
static bool merge_rows(const wm_view *const views[PARTS], row_axis merged[2]) {
    merged[0] = merged[1] = (row_axis){.count = 1};
    int level = 2;
    for (int axis = views[KEYS]->row_axes - 1; axis >= 0; axis--) {
        row_axis next = {.count = views[KEYS]->axis[axis].length};
        for (int part = 0; part < PARTS; part++)
            next.steps[part] = views[part] ? views[part]->axis[axis].step : 0;
        if (level < 2 && continues(next, merged[level]))
            merged[level].count *= next.count;
        else if (level > 0)
            merged[--level] = next;
        else
            return false;
    }
    return true;
}

/* Back ends read neighbouring rows together. The axes come in the outputs' order, but if the keys lie closest
 * along the outer one, that should be the inner. */
static bool better_swapped(const row_axis merged[2], int64_t key_step) {
    const int64_t outer = llabs(merged[0].steps[KEYS]), inner = llabs(merged[1].steps[KEYS]);
    return outer > 0 && outer < inner && outer < llabs(key_step);
}

/* Fills in the job's counts and steps. False if it cannot describe these views. */
static bool describe(const wm_view *const views[PARTS], wm_sort_job *job) {
    wm_rows *const rows[PARTS] = {&job->keys, &job->sorted, &job->indices};
    for (int part = 0; part < PARTS; part++)
        if (views[part] && !wm_view_step(views[part], &rows[part]->step)) return false;
    row_axis merged[2];
    if (!merge_rows(views, merged)) return false;
    const int swap = better_swapped(merged, job->keys.step);
    for (int level = 0; level < 2; level++) {
        job->row_counts[level] = merged[level ^ swap].count;
        for (int part = 0; part < PARTS; part++)
            rows[part]->row_steps[level] = merged[level ^ swap].steps[part];
    }
    return true;
}

/* Describes the job with as few copies as will do, and points `used` at the views, given or packed, that it
 * has. */
static void plan(const wm_view *const given[PARTS], wm_temporary copies[PARTS], const wm_view *used[PARTS],
                 wm_sort_job *job) {
    const wm_view *keys = given[KEYS], *sorted = given[SORTED], *indices = given[INDICES];
    const bool in_the_way =
        (sorted && !wm_views_are_same(keys, sorted) && wm_views_may_overlap(keys, sorted)) ||
        (indices && wm_views_may_overlap(keys, indices));
    /* This tries each set of parts. The last has them all, and packed views always fit. */
    for (unsigned copied = 0;; copied++) {
        if (in_the_way) copied |= 1U << KEYS;
        for (int part = 0; part < PARTS; part++) {
            const bool copy = given[part] && copied >> part & 1;
            if (copy) wm_view_pack(given[part], given[part]->type, &copies[part].view);
            used[part] = copy ? &copies[part].view : given[part];
        }
        if (describe(used, job)) return;
    }
}

static char *first_of(const wm_view *view) { return view ? view->first : NULL; }

wm_status wm_sort_views(const wm_sort_terms *terms, const wm_view *keys, const wm_view *sorted,
                        const wm_view *indices) {
    const wm_site site = terms->site;
    const wm_view *const given[PARTS] = {keys, sorted->first ? sorted : NULL,
                                         indices->first ? indices : NULL};
    wm_sort_job job = {.order = wm_key_order_of(terms->options, keys->type),
                       .length = wm_view_length(keys),
                       .offsets = terms->segments.offsets,
                       .segments = terms->segments.count,
                       .keep = wm_view_length(sorted->first ? sorted : indices),
                       .index_bytes = indices->first ? indices->type.bits / 8 : 8};
    wm_temporary copies[PARTS] = {0};
    const wm_view *used[PARTS];
    plan(given, copies, used, &job);

    wm_status status = WM_OK;
    for (int part = 0; part < PARTS && status == WM_OK; part++) {
        if (used[part] == given[part]) continue;
        if (part == SORTED && used[KEYS] != keys && job.keep == job.length)
            copies[SORTED].view.first = used[KEYS]->first; /* the copy of the keys is sorted in place */
        else
            status = wm_temporary_allocate(site, &copies[part]);
    }
    job.keys.first = first_of(used[KEYS]);
    job.sorted.first = first_of(used[SORTED]);
    job.indices.first = first_of(used[INDICES]);

    if (status == WM_OK && used[KEYS] != keys) status = wm_move_copy(site, used[KEYS], keys);
    if (status == WM_OK)
        status = site.queue ? wm_sort_on_card(site.queue, &job) : wm_sort_on_cpu(site.ctx, &job);
    for (int part = SORTED; part < PARTS && status == WM_OK; part++)
        if (used[part] != given[part]) status = wm_move_copy(site, given[part], used[part]);
    for (int part = 0; part < PARTS; part++) wm_temporary_free(site, &copies[part]);
    return status;
}
