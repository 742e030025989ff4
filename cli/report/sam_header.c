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
static uint64_t hash_name(const char *name, bool *legal) {
    uint64_t hash = 1;
    *legal = true;
    for (size_t at = 0; name[at]; at++) {
        const char byte = sam_reference_byte(name, at);
        *legal = *legal && byte == name[at];
        hash = hash_word(hash, (uint8_t)byte);
    }
    return hash ? hash : 1;
}

/* ---- The table of names, by linear probing ---- */

static fingerprint *find_slot(const sam_header *h, uint64_t name) {
    fingerprint *slots = h->table->data;
    const uint64_t mask = (uint64_t)h->capacity - 1;
    uint64_t at = name & mask;
    while (slots[at].name && slots[at].name != name) at = (at + 1) & mask;
    return &slots[at];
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
    sam_put_reference(w, target);
    put_string(w, "\tLN:");
    put_integer(w, wm_sequences_length(target.set, target.index));
    put_char(w, '\n');
    return EXIT_OK;
}

exit_code sam_header_add(sam_header *h, const wm_sequences *targets, int64_t earlier) {
    exit_code code = make_room(h, wm_sequences_count(targets));
    for (int64_t i = 0; i < wm_sequences_count(targets) && code == EXIT_OK; i++) {
        if (wm_sequences_length(targets, i) == 0) continue;
        const record target = {targets, i, earlier + i + 1};
        made_up_name spare;
        const char *name = record_name(target, &spare);
        bool legal = true;
        const uint64_t name_hash = hash_name(name, &legal);
        if (!legal && !h->warned)
            job_warn(h->job, "%s: names such as '%.100s' are not legal in SAM, and get _ for what it forbids",
                     h->file, name);
        h->warned = h->warned || !legal;
        /* The slot arrives from memory while the letters are hashed. */
        __builtin_prefetch((const fingerprint *)h->table->data + (name_hash & ((uint64_t)h->capacity - 1)));
        code = add_target(h, target, (fingerprint){name_hash, hash_sequence(1, targets, i)});
    }
    return code == EXIT_OK ? job_check(h->job, h->job->writer.status) : code;
}

/* The command line is left out, so that the same work gives the same bytes with any devices and threads. */
void sam_header_end(sam_header *h) {
    put_format(&h->job->writer, "@PG\tID:warpmatch\tPN:warpmatch\tVN:%s\n", wm_version());
    wm_array_free(h->table);
}
