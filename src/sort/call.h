/* The stages of a public call:
 *
 *   check.c     checks the arguments, and turns the arrays into views
 *   pieces/     cuts up host arrays that go to cards or outgrow memory. The rest then happens to each piece
 *   offsets.c   checks the offsets, and gives them the form that kernels read
 *   compose.c   builds the call out of plain sorts and gathers
 *   reduce.c    turns a plain sort of views into the back ends' job, with copies where it must
 *
 * The last three take all their scratch memory before they write to an array of the caller's. */
#ifndef WM_SORT_CALL_H
#define WM_SORT_CALL_H

#include <warpmatch/sort.h>

#include "runtime/scheduler.h"
#include "sort/job.h"
#include "sort/move/move.h"

/* The part that an array plays. Further columns of keys follow WM_KEYS. */
enum { WM_SORTED, WM_SORTED_VALUES, WM_INDICES, WM_OUTPUTS, WM_OFFSETS = WM_OUTPUTS, WM_VALUES, WM_KEYS };

/* The arguments of any of the public calls. What one lacks is zero. */
typedef struct wm_sort_request {
    const wm_array *const *columns;
    int32_t column_count;
    const wm_array *values, *sorted, *sorted_values, *indices;
    const int64_t *k;
    const wm_sort_options *options;
} wm_sort_request;

typedef struct wm_sort_call {
    wm_sort_options options;
    wm_device device;
    bool top;
    int64_t keys; /* in one column */
    int64_t view_count;
    wm_view *views; /* by part */
} wm_sort_call;

/* Fills in a call, whose `views` have room for `view_count`. It reads no item. */
WM_MUST_CHECK wm_status wm_sort_check(wm_context *ctx, const wm_sort_request *request, wm_sort_call *call);

static inline wm_key_order wm_key_order_of(const wm_sort_options *options, wm_type type) {
    const bool descending = options->direction == WM_DESCENDING;
    return (wm_key_order){type, descending, .nan_first = descending && options->nan == WM_NAN_LARGEST};
}

static inline wm_type wm_index_type_for(int64_t length) {
    return (wm_type){WM_INT, length <= INT32_MAX ? 32 : 64, 1};
}

/* Runs a call with host arrays on a crew, in so much of the host's memory. Its views are spoiled. */
WM_MUST_CHECK wm_status wm_sort_in_pieces(wm_context *ctx, wm_crew crew, const wm_sort_call *call,
                                          int64_t room);

/* *segments may point into *held, which the caller frees in any case. */
WM_MUST_CHECK wm_status wm_sort_read_offsets(wm_site site, const wm_sort_call *call, wm_temporary *held,
                                             wm_segments *segments);

/* Runs a call whose arrays are at the site. */
WM_MUST_CHECK wm_status wm_sort_compose(wm_site site, const wm_sort_call *call);

/* What the plain sorts of one call share. */
typedef struct wm_sort_terms {
    wm_site site;
    const wm_sort_options *options;
    wm_segments segments;
} wm_sort_terms;

/* Writes as many of the first items of each sorted sequence as the outputs hold. One of those may be absent,
 * and they may overlap the keys. */
WM_MUST_CHECK wm_status wm_sort_views(const wm_sort_terms *terms, const wm_view *keys, const wm_view *sorted,
                                      const wm_view *indices);

#endif
