#include "pairs/journal.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "hash.h"

#define MAGIC "\x89WMB\r\n\x1a\n"
enum { VERSION = 1 };

/* The columns follow, each filled up to whole words, and then the hash of all that went before. */
typedef struct header {
    char magic[sizeof MAGIC - 1];
    int64_t version;
    uint64_t fingerprint;
    int64_t cigar_runs;
} header;

typedef struct column {
    size_t offset; /* of its pointer in a wm_hits */
    int64_t item_bytes;
    wm_detail detail;
} column;

#define COLUMN(name, detail)                                                                                 \
    { offsetof(wm_hits, name), sizeof *(wm_hits){0}.name, detail }
static const column COLUMNS[] = {
    COLUMN(query, WM_DETAIL_SCORE),         COLUMN(target, WM_DETAIL_SCORE),
    COLUMN(score, WM_DETAIL_SCORE),         COLUMN(strand, WM_DETAIL_SCORE),
    COLUMN(query_end, WM_DETAIL_END),       COLUMN(target_end, WM_DETAIL_END),
    COLUMN(query_begin, WM_DETAIL_SPAN),    COLUMN(target_begin, WM_DETAIL_SPAN),
    COLUMN(matches, WM_DETAIL_CIGAR),       COLUMN(mismatches, WM_DETAIL_CIGAR),
    COLUMN(gap_opens, WM_DETAIL_CIGAR),     COLUMN(gap_letters, WM_DETAIL_CIGAR),
    COLUMN(cigar_offsets, WM_DETAIL_CIGAR), COLUMN(cigar, WM_DETAIL_CIGAR),
};

static int count_columns(const journal *k) {
    int count = 0;
    while (count < (int)(sizeof COLUMNS / sizeof *COLUMNS) &&
           (int32_t)COLUMNS[count].detail <= k->options->detail)
        count++;
    return count;
}

static int64_t column_bytes(const wm_hits *hits, column c) {
    if (c.offset == offsetof(wm_hits, cigar)) return hits->cigar_runs * c.item_bytes;
    return (hits->count + (c.offset == offsetof(wm_hits, cigar_offsets))) * c.item_bytes;
}

static int64_t padding(int64_t bytes) { return (8 - bytes % 8) % 8; }

static void name_file(char path[PATH_MAX], const char *directory, int64_t number) {
    (void)snprintf(path, PATH_MAX, "%s/batch-%" PRId64 ".results", directory, number);
}

/* ---- Fingerprints ---- */

static uint64_t hash_set(uint64_t hash, const wm_sequences *set) {
    for (int64_t i = 0; i < wm_sequences_count(set); i++) hash = hash_sequence(hash, set, i);
    return hash_word(hash, (uint64_t)wm_sequences_count(set));
}

static uint64_t hash_rules(const wm_scoring *scoring, const wm_align_options *o) {
    const int64_t numbers[] = {o->mode,
                               o->detail,
                               o->strands == WM_STRANDS_BOTH,
                               o->pairing,
                               o->band,
                               wm_scoring_describe(scoring)->alphabet,
                               wm_scoring_describe(scoring)->gap_open,
                               wm_scoring_describe(scoring)->gap_extend};
    return hash_substitutions(hash_bytes(1, numbers, sizeof numbers), scoring);
}

/* ---- The directory ---- */

/* Whatever goes wrong on the way shows at the end. */
static bool make_directory(const char *directory) {
    enum { LONGEST_FILE_NAME = 64 };
    char path[PATH_MAX - LONGEST_FILE_NAME];
    errno = ENAMETOOLONG;
    if (snprintf(path, sizeof path, "%s/", directory) >= (int)sizeof path) return false;
    int error = 0;
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (access(path, F_OK) != 0 && mkdir(path, 0777) != 0 && errno != EEXIST && !error) error = errno;
        *slash = '/';
    }
    errno = error;
    return !error && access(path, W_OK) == 0;
}

exit_code journal_open(journal *out, job *j, const batcher *source, const wm_scoring *scoring,
                       const wm_align_options *options) {
    *out = (journal){.job = j, .options = options, .common = hash_rules(scoring, options)};
    if (!make_directory(options->checkpoint))
        return job_fail(j, "%s: cannot keep checkpoints there: %s", options->checkpoint, strerror(errno));
    for (int side = 0; side < SIDES; side++)
        if (!source->streamed[side]) out->common = hash_set(out->common, source->feeds[side].set);
    return EXIT_OK;
}

void journal_remove(const char *directory) {
    char path[PATH_MAX];
    int64_t number = 1;
    do name_file(path, directory, number++);
    while (unlink(path) == 0);
}

static exit_code refuse_foreign(job *j, const char *path) {
    progress_clear(&j->progress);
    return fail(EXIT_USAGE,
                "%s: the checkpoint belongs to other sequences, options or --memory; resume with the same "
                "command, or name another directory",
                path);
}

/* ---- Reading ---- */

static exit_code read_file(const journal *k, wm_array **out) {
    FILE *file = fopen(k->path, "rbe");
    if (!file && errno == ENOENT) return EXIT_OK;
    struct stat about;
    bool read = file && fstat(fileno(file), &about) == 0;
    exit_code code = read ? job_allocate(k->job, about.st_size, 1, out) : EXIT_OK;
    if (read && code == EXIT_OK)
        read = fread((*out)->data, 1, (size_t)about.st_size, file) == (size_t)about.st_size;
    if (!read) code = job_fail(k->job, "%s: cannot read: %s", k->path, strerror(errno));
    if (file) fclose(file);
    return code;
}

static bool is_intact(const char *bytes, int64_t size) {
    uint64_t hash = 0;
    const int64_t before = size - (int64_t)sizeof hash;
    if (before < (int64_t)sizeof(header) || memcmp(bytes, MAGIC, sizeof MAGIC - 1) != 0) return false;
    memcpy(&hash, bytes + before, sizeof hash);
    return hash == hash_bytes(1, bytes, before);
}

/* False if the columns do not fill the file exactly. */
static bool point_into_file(const journal *k, const char *bytes, int64_t size, wm_hits *hits) {
    if (hits->cigar_runs < 0 || hits->cigar_runs > size) return false;
    int64_t at = sizeof(header);
    for (int i = 0; i < count_columns(k); i++) {
        if (at > size) return false;
        const char *start = bytes + at;
        memcpy((char *)hits + COLUMNS[i].offset, &start, sizeof start);
        at += column_bytes(hits, COLUMNS[i]) + padding(column_bytes(hits, COLUMNS[i]));
    }
    return at == size - (int64_t)sizeof(uint64_t);
}

static bool within(int64_t value, int64_t least, int64_t most) { return value >= least && value <= most; }

/* Whether a row's runs lead from its begins to its ends, and add up to its counts. */
static bool cigar_fits(const wm_hits *hits, int64_t row) {
    const int64_t first = hits->cigar_offsets[row], last = hits->cigar_offsets[row + 1];
    if (!within(last, 0, hits->cigar_runs) || !within(first, 0, last)) return false;
    int64_t letters[16] = {0}; /* by operation */
    for (int64_t i = first; i < last; i++) {
        const uint32_t op = WM_CIGAR_OP(hits->cigar[i]);
        if (op != WM_CIGAR_MATCH && op != WM_CIGAR_MISMATCH && op != WM_CIGAR_INSERTION &&
            op != WM_CIGAR_DELETION)
            return false;
        letters[op] += WM_CIGAR_LENGTH(hits->cigar[i]);
    }
    const int64_t paired = letters[WM_CIGAR_MATCH] + letters[WM_CIGAR_MISMATCH];
    return hits->matches[row] == letters[WM_CIGAR_MATCH] &&
           hits->mismatches[row] == letters[WM_CIGAR_MISMATCH] &&
           hits->gap_letters[row] == letters[WM_CIGAR_INSERTION] + letters[WM_CIGAR_DELETION] &&
           hits->query_end[row] - hits->query_begin[row] == paired + letters[WM_CIGAR_INSERTION] &&
           hits->target_end[row] - hits->target_begin[row] == paired + letters[WM_CIGAR_DELETION];
}

static bool side_fits(const wm_sequences *set, int64_t row, const int64_t *numbers, const int64_t *begins,
                      const int64_t *ends) {
    if (!within(numbers[row], 0, wm_sequences_count(set) - 1)) return false;
    return !ends || (within(ends[row], 0, wm_sequences_length(set, numbers[row])) &&
                     (!begins || within(begins[row], 0, ends[row])));
}

/* The reports walk the letters by these numbers, so even a file whose hash was made to fit is checked. */
static bool rows_fit(const batch *b, const wm_hits *h) {
    if (!h->query || !h->target || !h->strand) return false; /* every detail has these */
    for (int64_t row = 0; row < h->count; row++)
        if ((h->strand[row] != 1 && h->strand[row] != -1) ||
            !side_fits(b->sides[QUERIES].set, row, h->query, h->query_begin, h->query_end) ||
            !side_fits(b->sides[TARGETS].set, row, h->target, h->target_begin, h->target_end) ||
            (h->cigar_offsets && !cigar_fits(h, row)))
            return false;
    return true;
}

static exit_code unpack(const journal *k, const batch *next, kept_hits *out) {
    const char *bytes = out->file->data;
    const int64_t size = out->file->shape[0];
    if (is_intact(bytes, size)) {
        const header *h = out->file->data;
        if (h->version != VERSION)
            return job_fail(k->job,
                            "%s: the checkpoint has version %" PRId64 ", and this warpmatch reads version %d",
                            k->path, h->version, VERSION);
        if (h->fingerprint != k->fingerprint) return refuse_foreign(k->job, k->path);
        out->hits = (wm_hits){.count = next->rows, .device = {WM_CPU, 0}, .cigar_runs = h->cigar_runs};
        if (point_into_file(k, bytes, size, &out->hits) && rows_fit(next, &out->hits)) return EXIT_OK;
    }
    return job_fail(k->job, "%s: the checkpoint is damaged; remove its directory to start again", k->path);
}

exit_code journal_recall(journal *k, const batcher *source, const batch *next, kept_hits *out) {
    name_file(k->path, k->options->checkpoint, ++k->batches);
    k->fingerprint = k->common;
    for (int side = 0; side < SIDES; side++)
        if (source->streamed[side]) k->fingerprint = hash_set(k->fingerprint, next->sides[side].set);
    if (next->listed)
        k->fingerprint = hash_bytes(k->fingerprint, next->listed, next->rows * (int64_t)sizeof *next->listed);
    exit_code code = read_file(k, &out->file);
    return code == EXIT_OK && out->file ? unpack(k, next, out) : code;
}

/* ---- Writing ---- */

static wm_status write_words(wm_context *ctx, wm_output *output, const void *bytes, int64_t size,
                             uint64_t *hash) {
    static const char zeros[8] = {0};
    *hash = hash_bytes(*hash, bytes, size);
    wm_status status = wm_output_write(ctx, output, bytes, size);
    return status == WM_OK ? wm_output_write(ctx, output, zeros, padding(size)) : status;
}

static exit_code write_file(const journal *k, const wm_hits *hits) {
    wm_context *ctx = k->job->ctx;
    header h = {.version = VERSION, .fingerprint = k->fingerprint, .cigar_runs = hits->cigar_runs};
    memcpy(h.magic, MAGIC, sizeof h.magic);
    uint64_t hash = 1;
    wm_output *output = NULL;
    wm_status status = wm_output_open(ctx, k->path, &output);
    if (status == WM_OK) status = write_words(ctx, output, &h, sizeof h, &hash);
    for (int i = 0; i < count_columns(k) && status == WM_OK; i++) {
        const char *start = NULL;
        memcpy(&start, (const char *)hits + COLUMNS[i].offset, sizeof start);
        status = write_words(ctx, output, start, column_bytes(hits, COLUMNS[i]), &hash);
    }
    if (status == WM_OK) status = wm_output_write(ctx, output, &hash, sizeof hash);
    if (status == WM_OK) status = wm_output_commit(ctx, output);
    wm_output_free(output);
    return job_check(k->job, status);
}

/* The library removes a checkpoint that it has finished, and a batch without long pairs never looks at one.
 * So one that is still there is another job's, which this batch's file would keep from resuming. */
exit_code journal_keep(const journal *k, const wm_hits *hits) {
    char path[PATH_MAX];
    (void)snprintf(path, sizeof path, "%s/warpmatch.checkpoint", k->options->checkpoint);
    return access(path, F_OK) == 0 ? refuse_foreign(k->job, path) : write_file(k, hits);
}
