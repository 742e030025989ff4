/* Finds the two best scores in each row of a table, and then sorts its rows in place. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include <warpmatch/warpmatch.h>

enum { ROWS = 2, COLUMNS = 4, BEST = 2 };
static const wm_device HOST = {WM_CPU, 0};
static const wm_type FLOAT32 = {WM_FLOAT, 32, 1}, INT32 = {WM_INT, 32, 1};

static wm_status print_best(wm_context *ctx, const wm_array *table) {
    float best[ROWS][BEST];
    int32_t places[ROWS][BEST];
    int64_t shape[] = {ROWS, BEST};
    const wm_array sorted = {best, HOST, 2, FLOAT32, shape, NULL, 0};
    const wm_array indices = {places, HOST, 2, INT32, shape, NULL, 0};

    wm_sort_options options = WM_SORT_OPTIONS;
    options.direction = WM_DESCENDING;
    const wm_status status = wm_topk(ctx, table, BEST, &options, &sorted, &indices);
    for (int i = 0; i < ROWS && status == WM_OK; i++)
        printf("%g at %" PRId32 ", then %g at %" PRId32 "\n", best[i][0], places[i][0], best[i][1],
               places[i][1]);
    return status;
}

int main(void) {
    /* The arrays could as well be on a GPU. */
    float scores[ROWS][COLUMNS] = {{3, NAN, 4, 1}, {5, 9, 2, 9}};
    const wm_array table = {scores, HOST, 2, FLOAT32, (int64_t[]){ROWS, COLUMNS}, NULL, 0};

    wm_context *ctx = NULL;
    wm_status status = wm_context_create(&ctx);
    if (status == WM_OK) status = print_best(ctx, &table);
    if (status == WM_OK) status = wm_sort(ctx, &table, NULL, &table);
    for (int i = 0; i < ROWS && status == WM_OK; i++)
        printf("%g %g %g %g\n", scores[i][0], scores[i][1], scores[i][2], scores[i][3]);
    if (status != WM_OK) fprintf(stderr, "sort: %s\n", ctx ? wm_context_error(ctx) : wm_status_text(status));
    wm_context_free(ctx);
    return status == WM_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
