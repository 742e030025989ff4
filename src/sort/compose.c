/* The calls that are more than a plain sort. Each sorts for indices, and then moves items by them. */
#include "sort/call.h"

static const wm_view ABSENT = {0};

/* Points *source at a packed copy if gathering cannot read it as it lies, or if it is about to be
 * overwritten. */
static wm_status ready_for_gather(wm_site site, bool endangered, const wm_view **source, wm_temporary *copy) {
    int64_t step = 0;
    if (!endangered && wm_view_step(*source, &step)) return WM_OK;
    wm_status status = wm_temporary_create(site, *source, (*source)->type, copy);
    if (status == WM_OK) status = wm_move_copy(site, &copy->view, *source);
    *source = &copy->view;
    return status;
}

static wm_status sort_by_key(const wm_sort_terms *terms, const wm_view *views) {
    const wm_site site = terms->site;
    const wm_view *keys = &views[WM_KEYS], *values = &views[WM_VALUES], *sorted = &views[WM_SORTED];
    const bool keys_cover_values = wm_views_may_overlap(sorted, values);
    const bool endangered = keys_cover_values || wm_views_may_overlap(&views[WM_SORTED_VALUES], values);
    /* The CPU's sort can be canceled, which must not part the keys from their values. */
    const bool defer_keys = !site.queue && (keys_cover_values || wm_views_may_overlap(sorted, keys));
    const wm_type index_type = wm_index_type_for(wm_view_length(keys));

    wm_temporary order = {0}, saved_values = {0}, deferred = {0};
    wm_status status = wm_temporary_create(site, keys, index_type, &order);
    if (status == WM_OK && defer_keys) status = wm_temporary_create(site, keys, keys->type, &deferred);
    if (status == WM_OK) status = ready_for_gather(site, endangered, &values, &saved_values);
    if (status == WM_OK)
        status = wm_sort_views(terms, keys, defer_keys ? &deferred.view : sorted, &order.view);
    if (status == WM_OK && defer_keys) status = wm_move_copy(site, sorted, &deferred.view);
    if (status == WM_OK)
        status = wm_move_gather(site, &views[WM_SORTED_VALUES], values, &order.view, terms->segments);
    wm_temporary_free(site, &order);
    wm_temporary_free(site, &saved_values);
    wm_temporary_free(site, &deferred);
    return status;
}

/* Gives the indices that sort a column once it is put in `order`. */
static wm_status sort_reordered(const wm_sort_terms *terms, const wm_view *column, const wm_view *order,
                                const wm_view *indices) {
    const wm_site site = terms->site;
    wm_temporary packed = {0}, reordered = {0};
    wm_status status = wm_temporary_create(site, column, column->type, &reordered);
    if (status == WM_OK) status = ready_for_gather(site, false, &column, &packed);
    if (status == WM_OK) status = wm_move_gather(site, &reordered.view, column, order, terms->segments);
    wm_temporary_free(site, &packed);
    if (status == WM_OK) status = wm_sort_views(terms, &reordered.view, &ABSENT, indices);
    wm_temporary_free(site, &reordered);
    return status;
}

/* Stable sorts by each column, from the least significant to the most. */
static wm_status sort_by_columns(const wm_sort_terms *terms, const wm_view *columns, int64_t count,
                                 const wm_view *indices) {
    const wm_site site = terms->site;
    wm_temporary turns[2] = {0}; /* turns[c % 2] holds the order by the columns from c on */
    wm_status status = wm_temporary_create(site, indices, indices->type, &turns[0]);
    if (status == WM_OK) status = wm_temporary_create(site, indices, indices->type, &turns[1]);
    if (status == WM_OK)
        status = wm_sort_views(terms, &columns[count - 1], &ABSENT, &turns[(count - 1) % 2].view);
    for (int64_t c = count - 2; c >= 0 && status == WM_OK; c--) {
        const wm_view *order = &turns[(c + 1) % 2].view, *next = &turns[c % 2].view;
        status = sort_reordered(terms, &columns[c], order, next);
        if (status == WM_OK)
            status = wm_move_gather(site, c > 0 ? next : indices, order, next, terms->segments);
    }
    wm_temporary_free(site, &turns[0]);
    wm_temporary_free(site, &turns[1]);
    return status;
}

/* Sorts the segments whole, and takes their heads. There may be no keys at all. */
static wm_status top_of_segments(const wm_sort_terms *terms, const wm_view *views) {
    const wm_site site = terms->site;
    const wm_view *keys = &views[WM_KEYS], *sorted = &views[WM_SORTED], *indices = &views[WM_INDICES];
    wm_temporary all_sorted = {0}, all_indices = {0};
    wm_status status = WM_OK;
    if (keys->first) {
        if (sorted->first) status = wm_temporary_create(site, keys, keys->type, &all_sorted);
        if (status == WM_OK && indices->first)
            status = wm_temporary_create(site, keys, indices->type, &all_indices);
        if (status == WM_OK) status = wm_sort_views(terms, keys, &all_sorted.view, &all_indices.view);
    }
    if (status == WM_OK && sorted->first)
        status = wm_move_heads(site, sorted, &all_sorted.view, terms->segments, 0);
    if (status == WM_OK && indices->first)
        status = wm_move_heads(site, indices, &all_indices.view, terms->segments, -1);
    wm_temporary_free(site, &all_sorted);
    wm_temporary_free(site, &all_indices);
    return status;
}

static wm_status dispatch(const wm_sort_terms *terms, const wm_sort_call *call) {
    const wm_view *views = call->views;
    const int64_t columns = call->view_count - WM_KEYS;
    if (views[WM_SORTED_VALUES].first) return sort_by_key(terms, views);
    if (!views[WM_SORTED].first && !views[WM_INDICES].first) return WM_OK;
    if (columns > 1) return sort_by_columns(terms, &views[WM_KEYS], columns, &views[WM_INDICES]);
    if (call->top && terms->segments.offsets) return top_of_segments(terms, views);
    return wm_sort_views(terms, &views[WM_KEYS], &views[WM_SORTED], &views[WM_INDICES]);
}

wm_status wm_sort_compose(wm_site site, const wm_sort_call *call) {
    wm_sort_terms terms = {.site = site, .options = &call->options};
    wm_temporary offsets = {0};
    wm_status status =
        call->options.offsets ? wm_sort_read_offsets(site, call, &offsets, &terms.segments) : WM_OK;
    if (status == WM_OK) status = dispatch(&terms, call);
    wm_temporary_free(site, &offsets);
    return status;
}
