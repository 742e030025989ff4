/* Compares three short series with each other, and finds two of them in a longer signal. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include <warpmatch/warpmatch.h>

enum { SHAPES = 3, LONGEST = 6 };
static const wm_device HOST = {WM_CPU, 0};

static wm_status print_matrix(wm_context *ctx, const wm_series *shapes) {
    double distances[SHAPES][SHAPES];
    int64_t square[] = {SHAPES, SHAPES};
    const wm_array matrix = {distances, HOST, 2, {WM_FLOAT, 64, 1}, square, NULL, 0};

    wm_dtw_options options = WM_DTW_OPTIONS;
    options.radius = 2;
    const wm_status status = wm_dtw_matrix(ctx, shapes, NULL, &options, &matrix);
    for (int i = 0; i < SHAPES && status == WM_OK; i++)
        printf("%.2f %.2f %.2f\n", distances[i][0], distances[i][1], distances[i][2]);
    return status;
}

static wm_status print_matches(wm_context *ctx, const wm_series *shapes) {
    int16_t samples[] = {7, 7, 0, 1, 1, 3, 3, 3, 1, 0, 7, 7, 4, 3, 2, 2, 2, 1, 7};
    int64_t length = sizeof samples / sizeof *samples;
    const wm_array values = {samples, HOST, 1, {WM_INT, 16, 1}, &length, NULL, 0};
    const wm_series subject = {.values = &values, .name = "the recording"};

    wm_dtw_options options = WM_DTW_OPTIONS;
    options.max_distance = 0.5;
    wm_signal *signal = NULL;
    wm_matches *matches = NULL;
    wm_status status = wm_signal_create(ctx, &subject, NULL, &signal);
    if (status == WM_OK) status = wm_signal_locate(ctx, signal, shapes, 1, &options, &matches);
    for (int64_t i = 0; status == WM_OK && i < matches->count; i++)
        printf("shape %" PRId64 " lies at %" PRId64 "-%" PRId64 "\n", matches->query[i], matches->begin[i],
               matches->end[i]);
    wm_matches_free(matches);
    wm_signal_free(signal);
    return status;
}

int main(void) {
    /* A series in each row, padded with NaN. The array could as well be on a GPU. */
    float rows[SHAPES][LONGEST] = {{0, 1, 3, 1, 0, NAN}, {0, 0, 1, 4, 1, 0}, {4, 3, 2, 1, NAN, NAN}};
    int64_t shape[] = {SHAPES, LONGEST};
    const wm_array values = {rows, HOST, 2, {WM_FLOAT, 32, 1}, shape, NULL, 0};
    const wm_series shapes = {.values = &values, .name = "the shapes"};

    wm_context *ctx = NULL;
    wm_status status = wm_context_create(&ctx);
    if (status == WM_OK) status = print_matrix(ctx, &shapes);
    if (status == WM_OK) status = print_matches(ctx, &shapes);
    if (status != WM_OK) fprintf(stderr, "dtw: %s\n", ctx ? wm_context_error(ctx) : wm_status_text(status));
    wm_context_free(ctx);
    return status == WM_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
