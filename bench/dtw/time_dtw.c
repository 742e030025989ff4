/* Times the calls of dtw.h, for run.py or by hand.
 *
 * The input is put on the first card of --device beforehand. Each job gives a tab-separated line:
 *
 *     JOB  MEDIAN_MS  GIGACELLS_A_SECOND  HOST_MB  CARD_MB  DIGEST  CELLS  SIGNAL_MS  PLACEMENT
 *
 * The median is of the passes after the first, and memory is the most seen in use during the first. Cells are
 * those within the band, whether or not they were pruned. SIGNAL_MS is the time to load a signal, which no
 * pass includes. It fails if the last pass differs from the first. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <warpmatch/npy.h>

#include "../timing.h"
#include "../watch.h"
#include "inputs.h"

static const wm_type FLOAT64 = {WM_FLOAT, 64, 1}, INT64 = {WM_INT, 64, 1};

typedef enum call { PAIRS, MATRIX, NEAREST, PATHS, SCAN, LOCATE } call;

typedef struct job {
    call call;
    const char *a, *b, *save;
    bool wide, on_host;
    int64_t k, memory;
    wm_dtw_options options;
} job;

typedef struct bench {
    wm_context *ctx, *inputs; /* the latter is not held to a job's budget */
    wm_device card;
    int passes;
    input a, b;
} bench;

/* What a pass works with, and what it leaves. */
typedef struct work {
    wm_signal *signal;
    wm_array *distances;
    wm_matches *matches;
    wm_paths *paths;
} work;

/* ---- Settings ---- */

static const char USAGE[] =
    "usage: time_dtw [--device LIST] [--threads N] [--passes N] JOB...\n"
    "JOB  "
    "pairs|matrix|nearest|paths|scan|locate,a=SET[,b=SET][,radius=N][,k=N][,scaling=raw|z|rescaled]\n"
    "     [,absolute][,double][,host][,memory=BYTES][,save=DIR]\n"
    "SET  FILE.npy, or COUNTxLENGTH[-LONGEST][xCHANNELS] for z-normalised random walks\n"
    "Queries are a, and a signal is b. A matrix without b is symmetric. `double` makes float64 walks,\n"
    "`host` leaves the arrays on the host, and `save` writes the walks and results as .npy files.\n";

static job read_job(char *words) {
    static const char *const calls[] = {"pairs", "matrix", "nearest", "paths", "scan", "locate", NULL};
    static const char *const scalings[] = {"auto", "raw", "z", "rescaled", NULL};
    static const char *const keys[] = {"a",      "b",    "radius", "k",    "scaling", "absolute",
                                       "double", "host", "memory", "save", NULL};
    enum { A, B, RADIUS, K, SCALING, ABSOLUTE, DOUBLE, ON_HOST, MEMORY, SAVE };
    job j = {.call = (call)read_choice(strsep(&words, ","), calls, USAGE), .k = 1, .options = WM_DTW_OPTIONS};
    for (char *rest; (rest = strsep(&words, ","));) {
        const int key = read_choice(strsep(&rest, "="), keys, USAGE);
        const char *value = rest ? rest : "";
        switch (key) {
        case A: j.a = value; break;
        case B: j.b = value; break;
        case RADIUS: j.options.radius = read_count(value, USAGE); break;
        case K: j.k = read_count(value, USAGE); break;
        case SCALING: j.options.scaling = read_choice(value, scalings, USAGE); break;
        case ABSOLUTE: j.options.cost = WM_ABSOLUTE; break;
        case DOUBLE: j.wide = true; break;
        case ON_HOST: j.on_host = true; break;
        case MEMORY: j.memory = read_count(value, USAGE); break;
        default: j.save = value;
        }
    }
    if (!j.a || (!j.b && j.call != MATRIX && j.call != NEAREST)) show_usage(USAGE);
    return j;
}

/* ---- Cells ---- */

static double cells_of_pair(const job *j, int64_t n, int64_t m) {
    if (j->call == LOCATE) return (double)n * (double)m;
    const int64_t windows = j->call == SCAN ? m - n + 1 : 1, other = j->call == SCAN ? n : m;
    const int64_t corner = (n < other ? n : other) - 1 - j->options.radius; /* the side of each one cut off */
    const int64_t cells = n * other - (corner > 0 ? corner * (corner + 1) : 0);
    return windows > 0 ? (double)windows * (double)cells : 0;
}

static int64_t pair_count(const bench *b) { return b->a.count == 1 ? b->b.count : b->a.count; }

static double cells_of(const bench *b, const job *j) {
    const input *rows = &b->a, *columns = j->b ? &b->b : &b->a;
    double cells = 0;
    if (j->call == PAIRS || j->call == PATHS) {
        for (int64_t i = 0; i < pair_count(b); i++)
            cells += cells_of_pair(j, length_at(rows, i), length_at(columns, i));
        return cells;
    }
    for (int64_t x = 0; x < rows->count; x++)
        for (int64_t y = 0; y < (columns->lengths ? columns->count : 1); y++)
            cells += cells_of_pair(j, length_at(rows, x), length_at(columns, y));
    if (!columns->lengths) cells *= (double)columns->count;
    return j->call == MATRIX && !j->b ? cells / 2 : cells;
}

/* ---- Results ---- */

typedef struct column {
    const char *name;
    const void *items; /* of 8 bytes, on the host; NULL if the call has no such column */
    wm_type type;
    int64_t count;
} column;

static void save(const bench *b, const job *j, const char *name, const wm_array *array) {
    char path[4096];
    snprintf(path, sizeof path, "%s/%s.npy", j->save, name);
    must(b->ctx, wm_npy_save(b->ctx, array, path));
}

/* By FNV-1a, a word at a time. */
static uint64_t digest_columns(const bench *b, const job *j, bool saving, const column *columns, int count) {
    uint64_t digest = 0xcbf29ce484222325U;
    for (int i = 0; i < count; i++) {
        column c = columns[i];
        if (!c.items) continue;
        for (int64_t k = 0; k < c.count; k++) {
            uint64_t word = 0;
            memcpy(&word, (const char *)c.items + 8 * k, 8);
            digest = (digest ^ word ^ word >> 32) * 0x100000001b3U;
        }
        if (saving) save(b, j, c.name, &(wm_array){(void *)c.items, HOST, 1, c.type, &c.count, NULL, 0});
    }
    return digest;
}

static uint64_t digest_of(const bench *b, const job *j, const work *w, bool saving) {
    if (w->paths) {
        const wm_paths *p = w->paths;
        const column columns[] = {{"distance", p->distance, FLOAT64, p->count},
                                  {"offsets", p->offsets, INT64, p->count + 1},
                                  {"steps", p->steps, INT64, 2 * p->offsets[p->count]}};
        return digest_columns(b, j, saving, columns, 3);
    }
    if (w->matches) {
        const wm_matches *m = w->matches;
        const column columns[] = {{"distance", m->distance, FLOAT64, m->count},
                                  {"index", m->index, INT64, m->count},
                                  {"begin", m->begin, INT64, m->count},
                                  {"end", m->end, INT64, m->count}};
        return digest_columns(b, j, saving, columns, 4);
    }
    wm_array *copy = NULL;
    const wm_array *d = w->distances;
    must(b->ctx, wm_array_create(b->ctx, HOST, FLOAT64, d->axes, d->shape, &copy));
    must(b->ctx, wm_array_copy(b->ctx, d, copy));
    const column all = {"distance", copy->data, FLOAT64, d->shape[0] * d->strides[0]};
    const uint64_t digest = digest_columns(b, j, saving, &all, 1);
    wm_array_free(copy);
    return digest;
}

/* ---- Timing ---- */

static wm_status make_call(const bench *b, const job *j, work *w) {
    const wm_series first = {b->a.values, NULL, "a"}, given = {b->b.values, NULL, "b"};
    const wm_series *second = j->b ? &given : NULL;
    switch (j->call) {
    case PAIRS: return wm_dtw(b->ctx, &first, second, &j->options, w->distances);
    case MATRIX: return wm_dtw_matrix(b->ctx, &first, second, &j->options, w->distances);
    case NEAREST: return wm_dtw_nearest(b->ctx, &first, second, j->k, &j->options, &w->matches);
    case PATHS: return wm_dtw_paths(b->ctx, &first, second, &j->options, &w->paths);
    case SCAN: return wm_signal_scan(b->ctx, w->signal, &first, j->k, &j->options, &w->matches);
    default: return wm_signal_locate(b->ctx, w->signal, &first, j->k, &j->options, &w->matches);
    }
}

/* Gives the seconds that the second loading took. */
static double load_signal(const bench *b, work *w) {
    double seconds = 0;
    for (int pass = 0; pass < 2; pass++) {
        wm_signal_free(w->signal);
        seconds = -now();
        must(b->ctx, wm_signal_create(b->ctx, &(wm_series){b->b.values, NULL, "b"}, NULL, &w->signal));
        seconds += now();
    }
    return seconds;
}

static void time_passes(const bench *b, const job *j, work *w) {
    double seconds[MOST_PASSES];
    peaks most = {0};
    uint64_t digest = 0;
    for (int pass = 0; pass < b->passes; pass++) {
        watch *watcher = pass == 0 ? start_watch(b->card) : NULL;
        seconds[pass] = -now();
        must(b->ctx, make_call(b, j, w));
        seconds[pass] += now();
        if (pass == 0) {
            most = end_watch(watcher);
            digest = digest_of(b, j, w, j->save);
        } else if (pass + 1 == b->passes && digest != digest_of(b, j, w, false)) {
            fail("the last pass differs from the first");
        }
        wm_matches_free(w->matches);
        wm_paths_free(w->paths);
    }
    const double median = warm_median(seconds, b->passes), cells = cells_of(b, j);
    printf("\t%.3f\t%.1f\t%.0f\t%.0f\t%016" PRIx64 "\t%.0f", median * 1e3, cells / median / 1e9,
           (double)most.host / 1e6, (double)most.card / 1e6, digest, cells);
}

static void prepare(const bench *b, const job *j, const char *name, recipe wanted, input *in) {
    prepare_input(b->inputs, wanted, in);
    if (j->save && !strstr(wanted.text, ".npy")) save(b, j, name, in->values);
}

static void time_job(bench *b, char *words) {
    printf("%s", words);
    const job j = read_job(words);
    const wm_device home = j.on_host ? HOST : b->card;
    prepare(b, &j, "a", (recipe){j.a, 1, j.wide, home}, &b->a);
    if (j.b) prepare(b, &j, "b", (recipe){j.b, 2, j.wide, home}, &b->b);
    must(b->ctx, wm_context_set_memory(b->ctx, j.memory)); /* this frees the buffers of the job before */

    work w = {0};
    const int64_t shape[] = {j.call == PAIRS ? pair_count(b) : b->a.count, j.b ? b->b.count : b->a.count};
    if (j.call == PAIRS || j.call == MATRIX)
        must(b->ctx, wm_array_create(b->ctx, home, FLOAT64, j.call == PAIRS ? 1 : 2, shape, &w.distances));
    const double loading = j.call == SCAN || j.call == LOCATE ? load_signal(b, &w) : 0;
    time_passes(b, &j, &w);
    printf("\t%.3f\t%s\n", loading * 1e3, wm_context_placement(b->ctx));
    fflush(stdout);
    wm_signal_free(w.signal);
    wm_array_free(w.distances);
}

int main(int argc, char **argv) {
    const setup s = set_up(argc, argv, USAGE);
    bench b = {.ctx = s.ctx, .card = s.card, .passes = s.passes};
    if (wm_context_create(&b.inputs) != WM_OK) fail("out of memory");
    for (int i = s.first_job; i < argc; i++) time_job(&b, argv[i]);
    free_input(&b.a);
    free_input(&b.b);
    wm_context_free(b.inputs);
    wm_context_free(b.ctx);
    return EXIT_SUCCESS;
}
