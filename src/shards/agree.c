/* Whether some shards make up one job. */
#include <inttypes.h>
#include <stdio.h>

#include "runtime/error.h"
#include "runtime/memory.h"
#include "shards/merge.h"

/* ---- Facts ---- */

typedef struct fact {
    const char *name, *value;
    int name_size, value_size;
} fact;

/* Takes a line from checked facts. After the last, the name and the value are empty. */
static fact next_fact(const char **rest) {
    fact f = {*rest, *rest, (int)strcspn(*rest, "\t"), 0};
    if (!**rest) return f;
    f.value += f.name_size + 1;
    f.value_size = (int)strcspn(f.value, "\n");
    *rest = f.value + f.value_size + 1;
    return f;
}

static bool same_text(const char *a, int a_size, const char *b, int b_size) {
    return a_size == b_size && memcmp(a, b, (size_t)a_size) == 0;
}

bool wm_merge_has_fact(const wm_merge *merge, const char *name, const char *value) {
    for (const char *rest = merge->facts; *rest;) {
        const fact f = next_fact(&rest);
        if (same_text(f.name, f.name_size, name, (int)strlen(name)))
            return same_text(f.value, f.value_size, value, (int)strlen(value));
    }
    return false;
}

#define MISMATCH "%s and %s are not shards of the same job: "

static wm_status compare_facts(const wm_merge *merge, const wm_shard_file *file, const char *facts) {
    wm_context *ctx = merge->shelf.ctx;
    const char *first = merge->files[0].name;
    for (const char *expected = merge->facts; *expected || *facts;) {
        const fact a = next_fact(&expected), b = next_fact(&facts);
        if (!same_text(a.name, a.name_size, b.name, b.name_size))
            return wm_fail(ctx, WM_EFORMAT, MISMATCH "their options differ", first, file->name);
        if (!same_text(a.value, a.value_size, b.value, b.value_size))
            return wm_fail(ctx, WM_EFORMAT, MISMATCH "they differ in %.*s (%.*s and %.*s)", first, file->name,
                           a.name_size, a.name, a.value_size, a.value, b.value_size, b.value);
    }
    return WM_OK;
}

wm_status wm_check_same_job(const wm_merge *merge, const wm_shard_file *file, const char *facts) {
    wm_context *ctx = merge->shelf.ctx;
    const char *first = merge->files[0].name;
    const wm_shard_header *a = &merge->files[0].header, *b = &file->header;
    if (strcmp(a->command, b->command) != 0)
        return wm_fail(ctx, WM_EFORMAT, MISMATCH "they come from different commands (%s and %s)", first,
                       file->name, a->command, b->command);
    if (a->count != b->count)
        return wm_fail(ctx, WM_EFORMAT,
                       MISMATCH "they differ in the N of --shard I/N (%" PRId64 " and %" PRId64 ")", first,
                       file->name, a->count, b->count);
    const wm_status status = compare_facts(merge, file, facts);
    if (status != WM_OK || (a->max_hits == b->max_hits && a->max_rate == b->max_rate)) return status;
    return wm_fail(ctx, WM_EFORMAT, MISMATCH "their limits differ", first, file->name);
}

/* ---- Numbers ---- */

typedef struct number_list {
    char text[160];
} number_list;

/* As sbatch --array takes them, such as 2,5-7. `holders` has 0 for each that is missing. */
static number_list list_missing(const int32_t *holders, int64_t count) {
    number_list list = {""};
    size_t used = 0;
    for (int64_t first = 0; first < count; first++) {
        if (holders[first]) continue;
        int64_t last = first;
        while (last + 1 < count && !holders[last + 1]) last++;
        char *at = list.text + used;
        if (used + sizeof ",1000000-1000000,..." > sizeof list.text) {
            memcpy(at, ",...", sizeof ",...");
            break;
        }
        at += sprintf(at, "%s%" PRId64, used ? "," : "", first + 1);
        if (last > first) at += sprintf(at, "-%" PRId64, last + 1);
        used = (size_t)(at - list.text);
        first = last;
    }
    return list;
}

static wm_status fail_missing(const wm_merge *merge, const int32_t *holders, int64_t count) {
    const int64_t missing = count - merge->count;
    const number_list list = list_missing(holders, count);
    if (missing == 1)
        return wm_fail(merge->shelf.ctx, WM_EFORMAT, "shard %s of %" PRId64 " is missing", list.text, count);
    return wm_fail(merge->shelf.ctx, WM_EFORMAT, "%" PRId64 " of the %" PRId64 " shards are missing: %s",
                   missing, count, list.text);
}

wm_status wm_check_each_once(const wm_merge *merge) {
    wm_context *ctx = merge->shelf.ctx;
    const int64_t count = merge->files[0].header.count;
    int32_t *holders = NULL; /* for each number, one more than the index of its file */
    wm_status status = wm_alloc_zeroed(ctx, count, sizeof *holders, &holders);
    for (int64_t i = 0; status == WM_OK && i < merge->count; i++) {
        const wm_shard_file *file = &merge->files[i];
        int32_t *holder = &holders[file->header.number - 1];
        if (*holder)
            status = wm_fail(ctx, WM_EFORMAT, "shard %" PRId64 " of %" PRId64 " is repeated: %s and %s",
                             file->header.number, count, merge->files[*holder - 1].name, file->name);
        *holder = (int32_t)(i + 1);
    }
    if (status == WM_OK && merge->count < count) status = fail_missing(merge, holders, count);
    wm_free(holders);
    return status;
}
