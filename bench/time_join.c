/* Times building a tree and joining a layer with it, for run.py or by hand.
 *
 * The layers are put on the first card of --device beforehand. Each job gives a tab-separated line:
 *
 *     JOB  MS  BUILD_MS  QUERY_MS  HOST_MB  CARD_MB  PAIRS  DIGEST  PLACEMENT
 *
 * Times are medians of the passes after the first, and leave out freeing the tree and the result. Memory is
 * the most seen in use during the first. The digest is the sum of (left * DIGEST_FACTOR + right)^2 in 64
 * bits, with a row's count in place of `right`. It fails if the last pass differs from the first, or if pairs
 * that should be in order are not. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <warpmatch/npy.h>
#include <warpmatch/spatial.h>

#include "timing.h"
#include "watch.h"

enum { MOST_FILES = 3, DIGEST_FACTOR = 1000000007 };

static const wm_type INT64 = {WM_INT, 64, 1};

static const char USAGE[] =
    "usage: time_join [--device LIST] [--threads N] [--passes N] JOB...\n"
    "JOB    pairs|counts|nearest,left=LAYER,right=LAYER[,distance=D][,k=N][,spherical][,ordered][,wide]\n"
    "       [,host][,save=FILE][,every=N]\n"
    "LAYER  BOXES.npy, POINTS.npy, VERTICES.npy+LINES.npy or VERTICES.npy+RINGS.npy+POLYGONS.npy\n"
    "Lines, rings and polygons are offsets. The tree is of the right layer. Pairs intersect, or are within\n"
    "the distance. They are unordered and of 32 bits, unless `ordered` and `wide`. `host` leaves the layers\n"
    "on the host. `save` writes the pairs, or rows and their counts, of every Nth left row as a .npy file.\n";

typedef enum call { PAIRS, COUNTS, NEAREST } call;

typedef struct job {
    call call;
    char *left, *right;
    const char *save;
    bool on_host;
    int64_t k, every;
    wm_join_options options;
} job;

typedef struct layer {
    wm_array *arrays[MOST_FILES];
    wm_shapes shapes;
    int64_t rows;
} layer;

/* What a pass works with, and what it leaves. */
typedef struct work {
    wm_context *ctx;
    job job;
    layer left, right;
    wm_array *counts;
    wm_joined *joined;
} work;

/* ---- Input ---- */

static void set_distance(job *j, const char *word) {
    char *end = NULL;
    j->options.max_distance = strtod(word, &end);
    if (end == word || *end) show_usage(USAGE);
    if (j->call != NEAREST) j->options.predicate = WM_DWITHIN;
}

static job read_job(char *words) {
    static const char *const calls[] = {"pairs", "counts", "nearest", NULL};
    static const char *const keys[] = {"left", "right", "distance", "k",     "spherical", "ordered",
                                       "wide", "host",  "save",     "every", NULL};
    enum { LEFT, RIGHT, DISTANCE, K, SPHERICAL, ORDERED, WIDE, ON_HOST, SAVE, EVERY };
    job j = {.k = 1, .every = 1, .options = WM_JOIN_OPTIONS};
    j.call = (call)read_choice(strsep(&words, ","), calls, USAGE);
    j.options.unordered = 1;
    j.options.index_bits = 32;
    for (char *value; (value = strsep(&words, ","));) {
        const int key = read_choice(strsep(&value, "="), keys, USAGE);
        switch (key) {
        case LEFT: j.left = value; break;
        case RIGHT: j.right = value; break;
        case DISTANCE: set_distance(&j, value ? value : ""); break;
        case K: j.k = read_count(value ? value : "", USAGE); break;
        case SPHERICAL: j.options.metric = WM_SPHERICAL; break;
        case ORDERED: j.options.unordered = 0; break;
        case WIDE: j.options.index_bits = 64; break;
        case ON_HOST: j.on_host = true; break;
        case SAVE: j.save = value; break;
        default: j.every = read_count(value ? value : "", USAGE);
        }
    }
    if (!j.left || !j.right || j.every < 1) show_usage(USAGE);
    return j;
}

static wm_array *read_array(wm_context *ctx, const char *path, wm_device home, int32_t axes) {
    wm_npy *file = NULL;
    must(ctx, wm_npy_read(ctx, path, &file));
    if (wm_npy_array(file)->axes != axes) show_usage(USAGE);
    wm_array *array = copy_to(ctx, home, wm_npy_array(file));
    wm_npy_free(file);
    return array;
}

static layer read_layer(wm_context *ctx, char *paths, wm_device home) {
    static const wm_shape_kind kinds[MOST_FILES] = {WM_POINT, WM_LINESTRING, WM_POLYGON};
    layer l = {.arrays = {read_array(ctx, strsep(&paths, "+"), home, 2)}, .shapes = WM_SHAPES};
    int lists = 0;
    while (paths && lists + 1 < MOST_FILES) l.arrays[++lists] = read_array(ctx, strsep(&paths, "+"), home, 1);
    if (paths) show_usage(USAGE);
    l.shapes.kind = (int32_t)(l.arrays[0]->shape[1] == 4 ? WM_BOX : kinds[lists]);
    l.shapes.coordinates[0] = l.arrays[0];
    for (int i = 0; i < lists; i++) l.shapes.offsets[i] = l.arrays[lists - i];
    l.rows = l.arrays[lists]->shape[0] - (lists > 0);
    return l;
}

static void free_layer(const layer *l) {
    for (int i = 0; i < MOST_FILES; i++) wm_array_free(l->arrays[i]);
}

/* ---- Results ---- */

/* On the host. For counts there is no `left`, and `right` has them. */
typedef struct table {
    wm_array *left, *right;
    int64_t length;
} table;

typedef struct summary {
    int64_t pairs;
    uint64_t digest;
} summary;

static int64_t cell(const wm_array *column, int64_t i) {
    if (!column) return i;
    return column->type.bits == 32 ? ((const int32_t *)column->data)[i] : ((const int64_t *)column->data)[i];
}

static void save_sample(const work *w, const table *t) {
    int64_t shape[] = {0, 2};
    for (int64_t i = 0; i < t->length; i++) shape[0] += cell(t->left, i) % w->job.every == 0;
    wm_array *sample = NULL;
    must(w->ctx, wm_array_create(w->ctx, HOST, INT64, 2, shape, &sample));
    int64_t *to = sample->data;
    for (int64_t i = 0; i < t->length; i++) {
        if (cell(t->left, i) % w->job.every != 0) continue;
        *to++ = cell(t->left, i);
        *to++ = cell(t->right, i);
    }
    must(w->ctx, wm_npy_save(w->ctx, sample, w->job.save));
    wm_array_free(sample);
}

static summary summarise(const work *w, bool saving) {
    table t = {.left = w->joined ? copy_to(w->ctx, HOST, w->joined->left) : NULL,
               .right = copy_to(w->ctx, HOST, w->joined ? w->joined->right : w->counts)};
    t.length = t.right->shape[0];
    const bool ordered = t.left && !w->job.options.unordered;
    summary s = {0};
    for (int64_t i = 0, before = -1; i < t.length; i++) {
        const int64_t left = cell(t.left, i), right = cell(t.right, i), place = left * w->right.rows + right;
        if (ordered && place <= before) fail("the pairs are not in order");
        before = place;
        const uint64_t number = (uint64_t)left * DIGEST_FACTOR + (uint64_t)right;
        s.digest += number * number;
        s.pairs += t.left ? 1 : right;
    }
    if (saving) save_sample(w, &t);
    wm_array_free(t.left);
    wm_array_free(t.right);
    return s;
}

/* ---- Timing ---- */

static wm_status query(work *w, wm_rtree *tree) {
    const wm_shapes *left = &w->left.shapes;
    switch (w->job.call) {
    case PAIRS: return wm_join(w->ctx, left, tree, &w->job.options, &w->joined);
    case COUNTS: return wm_join_count(w->ctx, left, tree, &w->job.options, w->counts);
    default: return wm_nearest(w->ctx, left, tree, w->job.k, &w->job.options, &w->joined);
    }
}

static void time_passes(const setup *s, work *w) {
    double both[MOST_PASSES], building[MOST_PASSES], querying[MOST_PASSES];
    peaks most = {0};
    summary first = {0};
    for (int pass = 0; pass < s->passes; pass++) {
        watch *watcher = pass == 0 ? start_watch(s->card) : NULL;
        wm_rtree *tree = NULL;
        const double start = now();
        must(w->ctx, wm_rtree_create(w->ctx, &w->right.shapes, NULL, NULL, &tree));
        building[pass] = now() - start;
        must(w->ctx, query(w, tree));
        both[pass] = now() - start;
        querying[pass] = both[pass] - building[pass];
        if (pass == 0) {
            most = end_watch(watcher);
            first = summarise(w, w->job.save);
        } else if (pass + 1 == s->passes && first.digest != summarise(w, false).digest) {
            fail("the last pass differs from the first");
        }
        wm_joined_free(w->joined);
        wm_rtree_free(tree);
    }
    printf("\t%.3f\t%.3f\t%.3f\t%.0f\t%.0f\t%" PRId64 "\t%016" PRIx64, warm_median(both, s->passes) * 1e3,
           warm_median(building, s->passes) * 1e3, warm_median(querying, s->passes) * 1e3,
           (double)most.host / 1e6, (double)most.card / 1e6, first.pairs, first.digest);
}

static void time_job(const setup *s, char *words) {
    printf("%s", words);
    work w = {.ctx = s->ctx, .job = read_job(words)};
    const wm_device home = w.job.on_host ? HOST : s->card;
    must(w.ctx, wm_context_set_memory(w.ctx, 0)); /* this frees the buffers of the job before */
    w.left = read_layer(w.ctx, w.job.left, home);
    w.right = read_layer(w.ctx, w.job.right, home);
    if (w.job.call == COUNTS) must(w.ctx, wm_array_create(w.ctx, home, INT64, 1, &w.left.rows, &w.counts));
    time_passes(s, &w);
    printf("\t%s\n", wm_context_placement(w.ctx));
    fflush(stdout);
    wm_array_free(w.counts);
    free_layer(&w.left);
    free_layer(&w.right);
}

int main(int argc, char **argv) {
    const setup s = set_up(argc, argv, USAGE);
    for (int i = s.first_job; i < argc; i++) time_job(&s, argv[i]);
    wm_context_free(s.ctx);
    return EXIT_SUCCESS;
}
