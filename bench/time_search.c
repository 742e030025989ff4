/* Times searches of a resident database through the public interface, for run.py.
 *
 * Searches are local, with BLOSUM62, no E-value filter and scores only. The output is tab-separated:
 *
 *     hit        QUERY TARGET SCORE    each query's first --keep hits, in every pass
 *     pass       SECONDS               ends a pass; the first one also loads the database
 *     cells      COUNT
 *     placement  WHERE IT RAN
 *
 * Without files it checks --device and prints the matrix in NCBI's format, so that peers can score alike. */
#include <getopt.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <warpmatch/warpmatch.h>

enum { EXIT_USAGE = 2, EXIT_NO_DEVICE = 77 };

typedef struct settings {
    const char *device, *queries, *targets;
    int32_t threads, gap_open, gap_extend, passes, keep;
    int64_t top, memory;
    bool single; /* one query a call */
} settings;

typedef struct job {
    const settings *settings;
    wm_context *ctx;
    wm_scoring *scoring;
    wm_sequences *queries, *targets;
    wm_database *database;
} job;

static _Noreturn void usage(void) {
    fputs("usage: time_search [--device LIST] [--threads N] [--gap-open N] [--gap-extend N] [--top K|all]\n"
          "                   [--keep K] [--passes N] [--single] [--memory BYTES] [QUERIES TARGETS]\n",
          stderr);
    exit(EXIT_USAGE);
}

static int32_t number(const char *text) {
    char *end = NULL;
    const long long value = strtoll(text, &end, 10);
    if (end == text || *end || value < 0 || value > INT32_MAX) usage();
    return (int32_t)value;
}

static settings read_settings(int argc, char **argv) {
    static const struct option options[] = {
        {"device", required_argument, NULL, 'd'},   {"threads", required_argument, NULL, 't'},
        {"gap-open", required_argument, NULL, 'o'}, {"gap-extend", required_argument, NULL, 'e'},
        {"top", required_argument, NULL, 'n'},      {"keep", required_argument, NULL, 'k'},
        {"passes", required_argument, NULL, 'p'},   {"memory", required_argument, NULL, 'm'},
        {"single", no_argument, NULL, 's'},         {NULL, 0, NULL, 0},
    };
    settings s = {.device = "auto", .gap_open = 12, .gap_extend = 1, .passes = 4, .keep = 25, .top = 25};
    for (int option; (option = getopt_long(argc, argv, "", options, NULL)) != -1;) {
        switch (option) {
        case 'd': s.device = optarg; break;
        case 't': s.threads = number(optarg); break;
        case 'o': s.gap_open = number(optarg); break;
        case 'e': s.gap_extend = number(optarg); break;
        case 'n': s.top = strcmp(optarg, "all") == 0 ? WM_ALL_MATCHES : number(optarg); break;
        case 'k': s.keep = number(optarg); break;
        case 'p': s.passes = number(optarg); break;
        case 'm': s.memory = number(optarg); break;
        case 's': s.single = true; break;
        default: usage();
        }
    }
    if (argc == optind) return s;
    if (argc != optind + 2) usage();
    s.queries = argv[optind];
    s.targets = argv[optind + 1];
    return s;
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static void print_matrix(const wm_scoring *scoring) {
    static const char letters[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZ*";
    putchar(' ');
    for (const char *column = letters; *column; column++) printf("%4c", *column);
    for (const char *row = letters; *row; row++) {
        printf("\n%c", *row);
        for (const char *column = letters; *column; column++)
            printf("%4" PRId32, wm_scoring_substitution(scoring, *row, *column));
    }
    putchar('\n');
}

static void print_hits(const wm_hits *hits, int64_t first_query, int64_t keep) {
    for (int64_t i = 0; i < hits->count; i++) {
        if (i >= keep && hits->query[i - keep] == hits->query[i]) continue;
        printf("hit\t%" PRId64 "\t%" PRId64 "\t%" PRId32 "\n", first_query + hits->query[i], hits->target[i],
               hits->score[i]);
    }
}

/* Searches with the queries from `begin` to `end` in one call, and adds its time to *seconds. */
static wm_status time_call(const job *j, int64_t begin, int64_t end, double *seconds) {
    wm_search_options options = WM_SEARCH_OPTIONS;
    options.top = j->settings->top;
    options.evalue = INFINITY;
    wm_sequences *queries = NULL;
    wm_hits *hits = NULL;

    const double start = now();
    wm_status status = wm_sequences_slice(j->ctx, j->queries, begin, end, &queries);
    if (status == WM_OK)
        status = wm_database_search(j->ctx, j->database, queries, j->scoring, &options, &hits);
    *seconds += now() - start;

    if (status == WM_OK) print_hits(hits, begin, j->settings->keep);
    wm_hits_free(hits);
    wm_sequences_free(queries);
    return status;
}

static wm_status time_pass(const job *j) {
    const int64_t count = wm_sequences_count(j->queries), step = j->settings->single ? 1 : count;
    double seconds = 0;
    for (int64_t begin = 0; begin < count; begin += step) {
        const wm_status status = time_call(j, begin, begin + step, &seconds);
        if (status != WM_OK) return status;
    }
    printf("pass\t%.6f\n", seconds);
    return WM_OK;
}

static wm_status time_passes(job *j) {
    wm_status status = wm_sequences_read(j->ctx, j->settings->queries, &j->queries);
    if (status == WM_OK) status = wm_sequences_read(j->ctx, j->settings->targets, &j->targets);
    if (status == WM_OK) status = wm_database_create(j->ctx, j->targets, &j->database);
    for (int pass = 0; status == WM_OK && pass < j->settings->passes; pass++) status = time_pass(j);
    if (status != WM_OK) return status;

    printf("cells\t%" PRId64 "\n",
           wm_sequences_total_length(j->queries) * wm_sequences_total_length(j->targets));
    printf("placement\t%s\n", wm_context_placement(j->ctx));
    return WM_OK;
}

static wm_status run(job *j) {
    wm_scoring_options scoring = WM_SCORING_OPTIONS;
    scoring.matrix = "BLOSUM62";
    scoring.gap_open = j->settings->gap_open;
    scoring.gap_extend = j->settings->gap_extend;

    wm_status status = wm_context_set_devices(j->ctx, j->settings->device);
    if (status == WM_OK) status = wm_context_set_threads(j->ctx, j->settings->threads);
    if (status == WM_OK) status = wm_context_set_memory(j->ctx, j->settings->memory);
    if (status == WM_OK) status = wm_scoring_create(j->ctx, &scoring, &j->scoring);
    if (status != WM_OK) return status;
    if (j->settings->queries) return time_passes(j);
    print_matrix(j->scoring);
    return WM_OK;
}

int main(int argc, char **argv) {
    const settings s = read_settings(argc, argv);
    job j = {.settings = &s};
    wm_status status = wm_context_create(&j.ctx);
    if (status == WM_OK) status = run(&j);
    if (status != WM_OK) fprintf(stderr, "%s\n", j.ctx ? wm_context_error(j.ctx) : wm_status_text(status));

    wm_database_free(j.database);
    wm_sequences_free(j.targets);
    wm_sequences_free(j.queries);
    wm_scoring_free(j.scoring);
    wm_context_free(j.ctx);
    if (status == WM_EDEVICE && !s.queries) return EXIT_NO_DEVICE;
    return status == WM_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
