#include "report/sam_header.h"

#include <inttypes.h>
#include <string.h>

#include "hash.h"
#include "report/sam.h"

/* ---- Fingerprints ---- */

typedef struct fingerprint {
    uint64_t name; /* never 0, which marks a free slot */
    uint64_t letters;
} fingerprint;

/* Of the name as it will be written. */
static uint64_t hash_name(const char *name) {
    uint64_t hash = 1;
    for (size_t at = 0; name[at]; at++) hash = hash_word(hash, (uint8_t)sam_reference_byte(name, at));
    return hash ? hash : 1;
}

typedef struct share {
    task task;
    record first;
    int64_t count;
    fingerprint *out;
} share;

static void fingerprint_share(void *user) {
    const share *s = user;
    record target = s->first;
    made_up_name spare;
    for (int64_t i = 0; i < s->count; i++, target.index++, target.number++)
        s->out[i] =
            (fingerprint){hash_name(record_name(target, &spare)), hash_sequence(1, target.set, target.index)};
}

static void fingerprint_all(const job *j, const wm_sequences *targets, int64_t earlier, fingerprint *out) {
    enum { MOST_THREADS = 8, LEAST_RECORDS = 2048 /* that repay a thread */ };
    share shares[MOST_THREADS] = {0};
    const int64_t count = wm_sequences_count(targets);
    const int64_t each = count / job_threads(j, MOST_THREADS) + LEAST_RECORDS;
    for (int64_t begin = 0; begin < count; begin += each) {
        share *s = &shares[begin / each];
        s->first = (record){targets, begin, earlier + begin + 1};
        s->count = count - begin < each ? count - begin : each;
        s->out = out + begin;
        task_start(&s->task, fingerprint_share, s);
    }
    for (int i = 0; i < MOST_THREADS; i++) task_await(&shares[i].task);
}

/* ---- The table of names, by linear probing ---- */

static fingerprint *find_slot(const sam_header *h, uint64_t name) {
    fingerprint *slots = h->table->data;
    const uint64_t mask = (uint64_t)h->capacity - 1;
    uint64_t at = name & mask;
    while (slots[at].name && slots[at].name != name) at = (at + 1) & mask;
    return &slots[at];
}

static void prefetch_slot(const sam_header *h, uint64_t name) {
    __builtin_prefetch((const fingerprint *)h->table->data + (name & ((uint64_t)h->capacity - 1)));
}

static exit_code make_room(sam_header *h, int64_t more) {
    sam_header grown = *h;
    while (4 * (h->count + more) >= 3 * grown.capacity)
        grown.capacity = grown.capacity ? 2 * grown.capacity : 16;
    if (grown.capacity == h->capacity) return EXIT_OK;
    exit_code code = job_allocate(h->job, grown.capacity, sizeof(fingerprint), &grown.table);
    if (code != EXIT_OK) return code;
    memset(grown.table->data, 0, (size_t)grown.capacity * sizeof(fingerprint));
    for (int64_t i = 0; i < h->capacity; i++) {
        const fingerprint kept = ((const fingerprint *)h->table->data)[i];
        if (kept.name) *find_slot(&grown, kept.name) = kept;
    }
    wm_array_free(h->table);
    *h = grown;
    return EXIT_OK;
}

/* ---- Lines ---- */

sam_header sam_header_begin(job *j, const char *file) {
    put_string(&j->writer, "@HD\tVN:1.6\tSO:unsorted\n");
    return (sam_header){.job = j, .file = file};
}

static exit_code add_target(sam_header *h, record target, fingerprint print) {
    fingerprint *slot = find_slot(h, print.name);
    if (slot->name && slot->letters == print.letters) return EXIT_OK;
    made_up_name spare;
    if (slot->name)
        return job_fail(h->job,
                        "%s: record %" PRId64 " '%.100s' has the same name in SAM as an earlier, different "
                        "sequence; rename it, or choose another --format",
                        h->file, target.number, record_name(target, &spare));
    *slot = print;
    h->count++;
    writer *w = &h->job->writer;
    put_string(w, "@SQ\tSN:");
    const bool legal = sam_put_reference(w, target);
    put_string(w, "\tLN:");
    put_integer(w, wm_sequences_length(target.set, target.index));
    put_char(w, '\n');
    if (legal || h->warned) return EXIT_OK;
    h->warned = true;
    job_warn(h->job, "%s: names such as '%.100s' are not legal in SAM, and get _ for what it forbids",
             h->file, record_name(target, &spare));
    return EXIT_OK;
}

static exit_code add_targets(sam_header *h, const wm_sequences *targets, int64_t earlier,
                             fingerprint *prints) {
    enum { FORESIGHT = 16 }; /* records: the table is far larger than the cache */
    const int64_t count = wm_sequences_count(targets);
    exit_code code = EXIT_OK;
    fingerprint_all(h->job, targets, earlier, prints);
    for (int64_t i = 0; i < count && code == EXIT_OK; i++) {
        if (i + FORESIGHT < count) prefetch_slot(h, prints[i + FORESIGHT].name);
        if (wm_sequences_length(targets, i) > 0)
            code = add_target(h, (record){targets, i, earlier + i + 1}, prints[i]);
    }
    return code == EXIT_OK ? job_check(h->job, h->job->writer.status) : code;
}

exit_code sam_header_add(sam_header *h, const wm_sequences *targets, int64_t earlier) {
    wm_array *prints = NULL;
    exit_code code = make_room(h, wm_sequences_count(targets));
    if (code == EXIT_OK)
        code = job_allocate(h->job, wm_sequences_count(targets), sizeof(fingerprint), &prints);
    if (code == EXIT_OK) code = add_targets(h, targets, earlier, prints->data);
    wm_array_free(prints);
    return code;
}

/* The command line is left out, so that the same work gives the same bytes with any devices and threads. */
void sam_header_end(sam_header *h) {
    put_format(&h->job->writer, "@PG\tID:warpmatch\tPN:warpmatch\tVN:%s\n", wm_version());
    wm_array_free(h->table);
}
