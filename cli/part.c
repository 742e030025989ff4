#include "part.h"

#include <inttypes.h>

#include "files.h"
#include "hash.h"
#include "scoring.h"
#include "spool.h"

static wm_status hash_file(job *j, const char *path, const char *name, uint64_t *hash) {
    enum { BATCH_LETTERS = 4 << 20, PARTS_OF_BUDGET = 64, LETTERS_PER_RECORD = 64 };
    const int64_t allowed = j->settings.memory / PARTS_OF_BUDGET;
    const int64_t letters = allowed > 0 && allowed < BATCH_LETTERS ? allowed : BATCH_LETTERS;
    wm_sequence_reader_options options = WM_SEQUENCE_READER_OPTIONS;
    options.name = name;
    wm_sequence_reader *reader = NULL;
    wm_status status = wm_sequence_reader_open(j->ctx, path, &options, &reader);
    for (bool ended = false; status == WM_OK && !ended;) {
        wm_sequences *batch = NULL;
        status = wm_sequence_reader_next(j->ctx, reader, letters / LETTERS_PER_RECORD + 1, letters, &batch);
        if (status == WM_OK) *hash = hash_records(*hash, batch);
        ended = status == WM_OK && wm_sequence_reader_ended(reader);
        wm_sequences_free(batch);
    }
    wm_sequence_reader_free(reader);
    return status;
}

static exit_code read_part(job *j, const char *path, const char *name, wm_sequences **out, uint64_t *hash) {
    const shard s = j->settings.shard;
    wm_status status = hash_file(j, path, name, hash);
    if (status == WM_OK) status = wm_sequences_read_part(j->ctx, path, s.number - 1, s.count, out);
    if (status != WM_OK) return job_check(j, status);
    job_note(j, "%s: this shard has %" PRId64 " of %" PRId64 " sequences, and %" PRId64 " letters", name,
             wm_sequences_count(*out), wm_sequences_whole_count(*out), wm_sequences_total_length(*out));
    if (wm_sequences_whole_count(*out) == 0) job_warn(j, "%s has no sequences", name);
    return EXIT_OK;
}

exit_code load_with_part(job *j, const char *const *paths, wm_sequences **sets, uint64_t *fingerprint) {
    const char *path = paths[TARGETS];
    spool copy = {0};
    exit_code code = job_load(j, paths, 1, sets);
    if (code == EXIT_OK && (is_standard_stream(path) || input_is_stream(path)))
        code = spool_fill(&copy, j, path);
    if (code == EXIT_OK)
        code = read_part(j, *copy.path ? copy.path : path, input_name(path), &sets[TARGETS], fingerprint);
    spool_close(&copy);
    return code;
}
