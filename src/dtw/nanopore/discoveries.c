/* False discovery rates (Benjamini and Hochberg, 1995). With the n p-values in rising order, that of number
 * i, from 1, is the least of p[j] n / j over j >= i. */
#include <inttypes.h>
#include <math.h>

#include <warpmatch/nanopore.h>
#include <warpmatch/sort.h>

#include "runtime/error.h"
#include "runtime/memory.h"

static wm_status check(wm_context *ctx, const double *p_values, int64_t count, const double *rates) {
    if (count < 0) return wm_fail(ctx, WM_EINVAL, "the count of p-values, %" PRId64 ", is negative", count);
    if (count > 0 && (!p_values || !rates))
        return wm_fail(ctx, WM_EINVAL, "the p-values or the rates are NULL");
    for (int64_t i = 0; i < count; i++)
        if (!(p_values[i] >= 0 && p_values[i] <= 1))
            return wm_fail(ctx, WM_EINVAL, "p-value %" PRId64 " is %g, not from 0 to 1", i, p_values[i]);
    return WM_OK;
}

static wm_status rank(wm_context *ctx, const double *p_values, int64_t count, int64_t *order) {
    const wm_array keys = {.data = (void *)p_values,
                           .device = {WM_CPU, 0},
                           .axes = 1,
                           .type = {WM_FLOAT, 64, 1},
                           .shape = &count};
    wm_array indices = keys;
    indices.data = order;
    indices.type.kind = WM_INT;
    return wm_argsort(ctx, &keys, NULL, NULL, &indices);
}

wm_status wm_false_discovery_rates(wm_context *ctx, const double *p_values, int64_t count, double *rates) {
    int64_t *order = NULL;
    wm_status status = check(ctx, p_values, count, rates);
    if (status == WM_OK) status = wm_alloc(ctx, count, sizeof *order, &order);
    if (status == WM_OK) status = rank(ctx, p_values, count, order);
    double least = 1;
    for (int64_t i = count; status == WM_OK && i > 0; i--) {
        least = fmin(least, p_values[order[i - 1]] * ((double)count / (double)i));
        rates[order[i - 1]] = least;
    }
    wm_free(order);
    return status;
}
