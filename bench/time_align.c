/* Times wm_align and wm_hits_free on pairs in order, for run.py.
 *
 * The input is text and offsets on the first card of --device. For a detail such as host-span, or without a
 * card, it is in the host's pageable memory. The output is tab-separated, and has for each detail:
 *
 *     detail     NAME
 *     pass       SECONDS                     the first is cold
 *     sums       SCORE_SUM SCORES ENDS BEGINS   the last three are digests, or 0 beyond the detail
 *     memory     HOST CARD                   the most bytes seen in use during the first pass
 *     cells      COUNT
 *     placement  WHERE IT RAN
 *
 * It fails if the last pass differs from the first, or a CIGAR does not span its ends and give its score. */
#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <warpmatch/warpmatch.h>

#include "timing.h"
#include "watch.h"

enum { QUERIES = 0, TARGETS = 1 };

static const wm_type BYTE = {WM_UINT, 8, 1}, INT64 = {WM_INT, 64, 1};

typedef struct settings {
    const char *device, *files[2];
    char *details;
    int32_t threads, passes;
    wm_scoring_options scoring;
    wm_align_options options;
} settings;

typedef struct text {
    wm_array *letters, *offsets;
} text;

typedef struct job {
    settings settings;
    wm_context *ctx;
    wm_scoring *scoring;
    text sides[2]; /* on the host */
    wm_device card;
} job;

typedef struct sums {
    int64_t score;
    uint64_t scores, ends, begins;
} sums;

/* ---- Settings ---- */

static _Noreturn void usage(void) {
    fputs(
        "usage: time_align QUERIES TARGETS [--device LIST] [--threads N] [--passes N] [--mode M] [--band N]\n"
        "                  [--matrix NAME | --match N --mismatch N] [--gap-open N] [--gap-extend N]\n"
        "                  [--detail [host-]score|end|span|cigar,...]\n",
        stderr);
    exit(EXIT_USAGE);
}

static int32_t number(const char *word) {
    char *end = NULL;
    const long long value = strtoll(word, &end, 10);
    if (end == word || *end || value < -INT32_MAX || value > INT32_MAX) usage();
    return (int32_t)value;
}

static int32_t choice(const char *word, const char *const names[4]) {
    for (int32_t i = 0; i < 4; i++)
        if (strcmp(word, names[i]) == 0) return i;
    usage();
}

static settings read_settings(int argc, char **argv) {
    static const struct option options[] = {
        {"device", required_argument, NULL, 'd'},   {"threads", required_argument, NULL, 't'},
        {"passes", required_argument, NULL, 'p'},   {"mode", required_argument, NULL, 'm'},
        {"band", required_argument, NULL, 'b'},     {"matrix", required_argument, NULL, 'x'},
        {"match", required_argument, NULL, '+'},    {"mismatch", required_argument, NULL, '-'},
        {"gap-open", required_argument, NULL, 'o'}, {"gap-extend", required_argument, NULL, 'e'},
        {"detail", required_argument, NULL, 'l'},   {NULL, 0, NULL, 0},
    };
    static const char *const modes[] = {"local", "global", "fit", "overlap"};
    static char usual_details[] = "score";
    settings s = {"auto", {0}, usual_details, 0, 4, WM_SCORING_OPTIONS, WM_ALIGN_OPTIONS};
    for (int option; (option = getopt_long(argc, argv, "", options, NULL)) != -1;) {
        switch (option) {
        case 'd': s.device = optarg; break;
        case 't': s.threads = number(optarg); break;
        case 'p': s.passes = number(optarg); break;
        case 'm': s.options.mode = choice(optarg, modes); break;
        case 'b': s.options.band = number(optarg); break;
        case 'x': s.scoring.matrix = optarg; break;
        case '+': s.scoring.match = number(optarg); break;
        case '-': s.scoring.mismatch = number(optarg); break;
        case 'o': s.scoring.gap_open = number(optarg); break;
        case 'e': s.scoring.gap_extend = number(optarg); break;
        case 'l': s.details = optarg; break;
        default: usage();
        }
    }
    if (argc != optind + 2 || s.passes < 1) usage();
    s.files[QUERIES] = argv[optind];
    s.files[TARGETS] = argv[optind + 1];
    return s;
}

/* ---- Arrays ---- */

static wm_array *new_vector(const job *j, wm_device device, wm_type type, int64_t count) {
    wm_array *array = NULL;
    must(j->ctx, wm_array_create(j->ctx, device, type, 1, &count, &array));
    return array;
}

static void free_text(text t) {
    wm_array_free(t.letters);
    wm_array_free(t.offsets);
}

/* Also makes the scoring, so read the targets first: they choose the alphabet if nothing else does. */
static text read_text(job *j, const char *path) {
    wm_sequences *set = NULL;
    must(j->ctx, wm_sequences_read(j->ctx, path, &set));
    wm_scoring_options *scoring = &j->settings.scoring;
    if (!scoring->matrix && scoring->match == WM_DEFAULT_SCORE)
        scoring->alphabet = (int32_t)wm_sequences_guess_alphabet(set);
    if (!j->scoring) must(j->ctx, wm_scoring_create(j->ctx, scoring, &j->scoring));

    const int64_t count = wm_sequences_count(set);
    const text t = {new_vector(j, HOST, BYTE, wm_sequences_total_length(set)),
                    new_vector(j, HOST, INT64, count + 1)};
    int64_t *offsets = t.offsets->data;
    offsets[0] = 0;
    for (int64_t i = 0; i < count; i++) {
        const int64_t length = wm_sequences_length(set, i);
        wm_sequences_letters(set, i, 0, length, (char *)t.letters->data + offsets[i]);
        offsets[i + 1] = offsets[i] + length;
    }
    wm_sequences_free(set);
    return t;
}

/* Where the sequence of a row begins, followed by where it ends. */
static const int64_t *bounds_of(text t, int64_t row) {
    return (const int64_t *)t.offsets->data + (t.offsets->shape[0] == 2 ? 0 : row);
}

/* ---- Checking ---- */

typedef struct fetched {
    wm_array *arrays[8];
    int count;
} fetched;

static const void *fetch(const job *j, fetched *f, const wm_hits *hits, const void *column, int64_t bytes) {
    if (!column || hits->device.kind == WM_CPU) return column;
    const wm_array there = {(void *)column, hits->device, 1, BYTE, &bytes, NULL, 0};
    f->arrays[f->count] = copy_to(j->ctx, HOST, &there);
    return f->arrays[f->count++]->data;
}

static bool cigar_is_true(const job *j, int32_t table[][UINT8_MAX + 1], const wm_hits *h, int64_t row) {
    const int64_t *rows = bounds_of(j->sides[QUERIES], row), *columns = bounds_of(j->sides[TARGETS], row);
    const uint8_t *query = j->sides[QUERIES].letters->data, *target = j->sides[TARGETS].letters->data;
    const int64_t open = wm_scoring_describe(j->scoring)->gap_open,
                  extend = wm_scoring_describe(j->scoring)->gap_extend;
    int64_t q = rows[0] + h->query_begin[row], t = columns[0] + h->target_begin[row], score = 0;
    for (int64_t run = h->cigar_offsets[row]; run < h->cigar_offsets[row + 1]; run++) {
        const int64_t length = WM_CIGAR_LENGTH(h->cigar[run]), op = WM_CIGAR_OP(h->cigar[run]);
        q += op == WM_CIGAR_DELETION ? 0 : length;
        t += op == WM_CIGAR_INSERTION ? 0 : length;
        if (q > rows[1] || t > columns[1]) return false;
        if (op == WM_CIGAR_DELETION || op == WM_CIGAR_INSERTION)
            score -= open + (length - 1) * extend;
        else
            for (int64_t back = length; back > 0; back--) score += table[query[q - back]][target[t - back]];
    }
    return score == h->score[row] && q == rows[0] + h->query_end[row] && t == columns[0] + h->target_end[row];
}

static void check_cigars(const job *j, const wm_hits *h) {
    static int32_t table[UINT8_MAX + 1][UINT8_MAX + 1];
    for (int q = '*'; q <= 'Z'; q++)
        for (int t = '*'; t <= 'Z'; t++) table[q][t] = wm_scoring_substitution(j->scoring, (char)q, (char)t);
    for (int64_t row = 0; row < h->count; row++)
        if (!cigar_is_true(j, table, h, row)) fail("a CIGAR does not span its ends and give its score");
}

/* A digest is the sum of a column's values, each times its row's number from 1, in 64 bits. */
static sums check(const job *j, const wm_hits *hits, bool rescore) {
    fetched f = {0};
    wm_hits h = *hits;
    const int64_t **const places[] = {&h.query_end, &h.target_end, &h.query_begin, &h.target_begin};
    for (int i = 0; i < 4; i++) *places[i] = fetch(j, &f, hits, *places[i], 8 * h.count);
    h.score = fetch(j, &f, hits, h.score, 4 * h.count);
    if (h.cigar && rescore) {
        h.cigar_offsets = fetch(j, &f, hits, h.cigar_offsets, 8 * (h.count + 1));
        h.cigar = fetch(j, &f, hits, h.cigar, 4 * h.cigar_runs);
        check_cigars(j, &h);
    }
    sums s = {0};
    for (int64_t row = 0; row < h.count; row++) {
        const uint64_t weight = (uint64_t)row + 1;
        s.score += h.score[row];
        s.scores += weight * (uint64_t)h.score[row];
        if (h.query_end) s.ends += weight * (uint64_t)((h.query_end[row] << 32) + h.target_end[row]);
        if (h.query_begin) s.begins += weight * (uint64_t)((h.query_begin[row] << 32) + h.target_begin[row]);
    }
    while (f.count > 0) wm_array_free(f.arrays[--f.count]);
    return s;
}

/* ---- Timing ---- */

/* The letters that stay on the host only for the checks are not counted as memory. */
static void print_memory(const job *j, const text *sides, peaks most) {
    for (int side = QUERIES; side <= TARGETS && sides != j->sides; side++)
        most.host -= j->sides[side].letters->shape[0] + 8 * j->sides[side].offsets->shape[0];
    printf("memory\t%" PRId64 "\t%" PRId64 "\n", most.host, most.card);
}

static void time_passes(const job *j, const text *sides, wm_align_options options) {
    const wm_strings queries = {NULL, sides[QUERIES].letters, sides[QUERIES].offsets};
    const wm_strings targets = {NULL, sides[TARGETS].letters, sides[TARGETS].offsets};
    sums first = {0};
    for (int pass = 0; pass < j->settings.passes; pass++) {
        watch *w = pass == 0 ? start_watch(j->card) : NULL;
        wm_hits *hits = NULL;
        double seconds = -now();
        must(j->ctx, wm_align(j->ctx, &queries, &targets, j->scoring, &options, &hits));
        seconds += now();
        if (pass == 0) {
            print_memory(j, sides, end_watch(w));
            printf("placement\t%s\n", wm_context_placement(j->ctx));
            first = check(j, hits, true);
        } else if (pass + 1 == j->settings.passes) {
            const sums last = check(j, hits, false);
            if (memcmp(&first, &last, sizeof last) != 0) fail("the last pass differs from the first");
        }
        seconds -= now();
        wm_hits_free(hits);
        printf("pass\t%.6f\n", seconds + now());
        fflush(stdout);
    }
    printf("sums\t%" PRId64 "\t%" PRIu64 "\t%" PRIu64 "\t%" PRIu64 "\n", first.score, first.scores,
           first.ends, first.begins);
}

static void print_cells(const job *j) {
    int64_t cells = 0;
    for (int64_t row = 0; row + 1 < j->sides[QUERIES].offsets->shape[0]; row++) {
        const int64_t *rows = bounds_of(j->sides[QUERIES], row), *columns = bounds_of(j->sides[TARGETS], row);
        cells += (rows[1] - rows[0]) * (columns[1] - columns[0]);
    }
    printf("cells\t%" PRId64 "\n", cells);
}

static void time_detail(const job *j, const char *name) {
    static const char *const details[] = {"score", "end", "span", "cigar"};
    const char *prefix = "host-";
    const bool prefixed = strncmp(name, prefix, strlen(prefix)) == 0,
               on_card = !prefixed && j->card.kind == WM_CUDA;
    wm_align_options options = j->settings.options;
    options.detail = choice(name + (prefixed ? strlen(prefix) : 0), details);
    text copies[2] = {0};
    for (int side = QUERIES; side <= TARGETS && on_card; side++)
        copies[side] = (text){copy_to(j->ctx, j->card, j->sides[side].letters),
                              copy_to(j->ctx, j->card, j->sides[side].offsets)};
    must(j->ctx, wm_context_set_memory(j->ctx, 0)); /* this frees the buffers of the timing before */

    printf("detail\t%s\n", name);
    time_passes(j, on_card ? copies : j->sides, options);
    print_cells(j);
    free_text(copies[QUERIES]);
    free_text(copies[TARGETS]);
}

int main(int argc, char **argv) {
    job j = {.settings = read_settings(argc, argv)};
    j.card = first_card(j.settings.device);
    const wm_status status = wm_context_create(&j.ctx);
    if (status != WM_OK) fail(wm_status_text(status));
    must(j.ctx, wm_context_set_devices(j.ctx, j.settings.device));
    for (int side = TARGETS; side >= QUERIES; side--) j.sides[side] = read_text(&j, j.settings.files[side]);
    must(j.ctx, wm_context_set_threads(j.ctx, j.settings.threads));

    for (char *rest = j.settings.details, *name; (name = strsep(&rest, ","));) time_detail(&j, name);

    free_text(j.sides[QUERIES]);
    free_text(j.sides[TARGETS]);
    wm_scoring_free(j.scoring);
    wm_context_free(j.ctx);
    return EXIT_SUCCESS;
}
