/* Finds the parks that some visitors are in, and for each visitor the nearest park. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include <warpmatch/warpmatch.h>

static const wm_device HOST = {WM_CPU, 0};
static const wm_type FLOAT64 = {WM_FLOAT, 64, 1}, INT32 = {WM_INT, 32, 1};

/* The tree has its own copy of the shapes. */
static wm_status index_parks(wm_context *ctx, wm_rtree **out) {
    double vertices[][2] = {{0, 0}, {6, 0},  {6, 6}, {0, 6}, /* a square */
                            {2, 2}, {4, 2},  {4, 4}, {2, 4}, /* the pond in it */
                            {8, 0}, {12, 0}, {8, 3}};        /* a triangle */
    int32_t park_starts[] = {0, 2, 3}, ring_starts[] = {0, 4, 8, 11};
    const wm_array coordinates = {vertices, HOST, 2, FLOAT64, (int64_t[]){11, 2}, NULL, 0};
    const wm_array rings_of_parks = {park_starts, HOST, 1, INT32, (int64_t[]){3}, NULL, 0};
    const wm_array vertices_of_rings = {ring_starts, HOST, 1, INT32, (int64_t[]){4}, NULL, 0};

    wm_shapes parks = WM_SHAPES;
    parks.kind = WM_POLYGON;
    parks.coordinates[0] = &coordinates;
    parks.offsets[0] = &rings_of_parks;
    parks.offsets[1] = &vertices_of_rings;
    parks.name = "the parks";
    return wm_rtree_create(ctx, &parks, NULL, NULL, out);
}

static void print_pairs(const wm_joined *pairs) {
    const int64_t *visitor = pairs->left->data, *park = pairs->right->data;
    const double *distance = pairs->distance ? pairs->distance->data : NULL;
    for (int64_t i = 0; i < pairs->count; i++) {
        if (distance)
            printf("visitor %" PRId64 " is %.2f from park %" PRId64 "\n", visitor[i], distance[i], park[i]);
        else
            printf("visitor %" PRId64 " is in park %" PRId64 "\n", visitor[i], park[i]);
    }
}

static wm_status locate_visitors(wm_context *ctx, wm_rtree *parks) {
    /* The array could as well be on a GPU, and the pairs would then be there too. */
    double places[][2] = {{1, 1}, {3, 3.5}, {9, 1}, {7, 1}};
    const wm_array coordinates = {places, HOST, 2, FLOAT64, (int64_t[]){4, 2}, NULL, 0};
    wm_shapes visitors = WM_SHAPES;
    visitors.kind = WM_POINT;
    visitors.coordinates[0] = &coordinates;

    wm_join_options options = WM_JOIN_OPTIONS;
    options.predicate = WM_WITHIN;
    wm_joined *inside = NULL, *nearest = NULL;
    wm_status status = wm_join(ctx, &visitors, parks, &options, &inside);
    if (status == WM_OK) status = wm_nearest(ctx, &visitors, parks, 1, NULL, &nearest);
    if (status == WM_OK) {
        print_pairs(inside);
        print_pairs(nearest);
    }
    wm_joined_free(inside);
    wm_joined_free(nearest);
    return status;
}

int main(void) {
    wm_context *ctx = NULL;
    wm_rtree *parks = NULL;
    wm_status status = wm_context_create(&ctx);
    if (status == WM_OK) status = index_parks(ctx, &parks);
    if (status == WM_OK) status = locate_visitors(ctx, parks);
    if (status != WM_OK) fprintf(stderr, "join: %s\n", ctx ? wm_context_error(ctx) : wm_status_text(status));
    wm_rtree_free(parks);
    wm_context_free(ctx);
    return status == WM_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
