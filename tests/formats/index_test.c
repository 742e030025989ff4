/* The index file: it keeps its layout, round-trips, and is refused when anything is wrong with it. */
#include <fcntl.h>
#include <unistd.h>

#include "formats/index.h"
#include "formats/support.h"
#include "promises/stored/index.h"
#include "runtime/memory.h"

static wm_context *ctx;

#define FIXTURE BLOB(version_1)
#define FIXTURE_FASTA BLOB(">a one two\nACGT\n>b\n>\nM*\n")
#define FIXTURE_LISTING BLOB("a|one two|ACGT\nb||\n||M*\n")

enum { BODY = 64, OFFSETS = 64, HEADER_OFFSETS = 96, CODES = 128, HEADERS = 134 }; /* places in it */

static blob saved(const wm_sequences *set) {
    CHECK_OK(ctx, wm_sequences_save(ctx, set, "saved"));
    return get_file("saved");
}

static blob index_of(blob fasta) {
    wm_sequences *set = NULL;
    CHECK_OK(ctx, read_blob(ctx, fasta, &set));
    const blob index = saved(set);
    wm_sequences_free(set);
    return index;
}

static void version_1_is_read_and_written(void) {
    wm_sequences *set = NULL;
    CHECK_READS(ctx, read_blob(ctx, FIXTURE, &set), &set, FIXTURE_LISTING);
    CHECK(same_bytes(index_of(FIXTURE_FASTA), FIXTURE));
}

static void sets_survive_every_route(void) {
    /* The body of the third fills one block exactly. */
    const blob texts[] = {BLOB(""), random_fasta(1, 9000, 500),
                          joined(BLOB(">a\n"), repeated('A', WM_SEALED_BLOCK - 35))};
    for (int i = 0; i < COUNT_OF(texts); i++) {
        wm_sequences *set = NULL;
        CHECK_OK(ctx, read_blob(ctx, texts[i], &set));
        const blob expected = listing(set), index = saved(set);
        wm_sequences_free(set);
        CHECK_READS(ctx, read_blob(ctx, index, &set), &set, expected);
        CHECK_READS(ctx, read_blob(ctx, zstd_frame(index), &set), &set, expected);
        CHECK_READS(ctx, read_piecewise(ctx, index, i == 0 ? 1 : 9999, &set), &set, expected);
        CHECK(same_bytes(index_of(index), index));
    }
}

static void a_file_is_mapped_and_can_be_replaced_meanwhile(void) {
    wm_sequences *set = NULL, *view = NULL;
    CHECK_OK(ctx, read_blob(ctx, index_of(random_fasta(2, 1000, 500)), &set));
    CHECK(wm_memory_used(ctx) < 1000);
    const blob expected = listing(set);
    CHECK_OK(ctx, wm_sequences_slice(ctx, set, 0, 1, &view));
    CHECK_OK(ctx, wm_sequences_save(ctx, view, "in"));
    wm_sequences_free(view);
    check_listing(__LINE__, &set, expected);
}

static void standard_input_is_read_from_where_it_stands(void) {
    put_file("in", joined(BLOB("skip"), FIXTURE));
    const int file = open("in", O_RDONLY), before = dup(STDIN_FILENO);
    CHECK(lseek(file, 4, SEEK_SET) == 4 && dup2(file, STDIN_FILENO) >= 0 && close(file) == 0);
    wm_sequences *set = NULL;
    CHECK_READS(ctx, wm_sequences_read(ctx, "-", &set), &set, FIXTURE_LISTING);
    CHECK(dup2(before, STDIN_FILENO) >= 0 && close(before) == 0);
}

static void a_slice_is_saved_like_a_set_of_its_own(void) {
    wm_sequences *set = NULL, *view = NULL;
    CHECK_OK(ctx,
             read_blob(ctx, joined(joined(BLOB(">x\nWWWWWWW\n"), FIXTURE_FASTA), BLOB(">y\nY\n")), &set));
    CHECK_OK(ctx, wm_sequences_slice(ctx, set, 1, 4, &view));
    CHECK(same_bytes(saved(view), FIXTURE));
    wm_sequences_free(view);
    wm_sequences_free(set);
}

/* Both when it is mapped and when it is read into memory. */
static void check_refused(blob index, const char *words) {
    wm_sequences *set = NULL;
    CHECK_FAILS(ctx, read_blob(ctx, index, &set), WM_EFORMAT, words);
    CHECK_FAILS(ctx, read_piecewise(ctx, index, 9999, &set), WM_EFORMAT, words);
}

static void every_other_length_is_refused(void) {
    for (size_t size = 1; size < sizeof version_1 - 1; size++)
        check_refused(blob_of(version_1, size), size < 4 ? "" : "the index is truncated");
    check_refused(joined(FIXTURE, BLOB("\0")), "something follows");
}

static void every_flipped_bit_is_refused(void) {
    for (size_t bit = 0; bit < 8 * (sizeof version_1 - 1); bit++) {
        const blob index = FIXTURE;
        ((uint8_t *)index.data)[bit / 8] ^= (uint8_t)(1U << bit % 8);
        check_refused(index, bit < 32 ? "" : "the index is damaged");
    }
}

static void every_block_is_verified(void) {
    const blob index = index_of(joined(BLOB(">a\nC"), repeated('A', 3 * WM_SEALED_BLOCK)));
    for (size_t at = 1000; at < 3 * WM_SEALED_BLOCK; at += WM_SEALED_BLOCK) {
        index.data[at] = 2;
        check_refused(index, "a checksum is wrong");
        index.data[at] = 0;
    }
}

/* The fixture with `size` bytes at `at` replaced, and checksums to match. */
static blob altered(size_t at, int64_t value, size_t size) {
    const blob index = FIXTURE;
    memcpy(index.data + at, &value, size);
    const uint32_t header = wm_checksum(0, index.data, BODY - 4);
    const uint32_t body = wm_checksum(0, index.data + BODY, (int64_t)index.size - BODY - 4);
    memcpy(index.data + BODY - 4, &header, 4);
    memcpy(index.data + index.size - 4, &body, 4);
    return index;
}

#define FIELD(name, value) altered(offsetof(wm_index_header, name), value, sizeof((wm_index_header *)0)->name)

static void right_checksums_do_not_excuse_a_wrong_structure(void) {
    check_refused(FIELD(version, 2), "format version 2, and this warpmatch reads up to 1; upgrade");
    check_refused(FIELD(version, 0), "impossible");
    check_refused(FIELD(zero[2], 1), "impossible");
    check_refused(FIELD(letters_seen, UINT32_MAX), "impossible");
    check_refused(FIELD(letters_seen, 1), "a letter");
    check_refused(FIELD(count, -1), "impossible");
    check_refused(FIELD(count, INT64_C(1) << 60), "impossible");
    check_refused(FIELD(count, 4), "truncated");
    check_refused(FIELD(letters, INT64_MAX), "impossible");
    check_refused(FIELD(header_bytes, INT64_MIN), "impossible");
    check_refused(FIELD(longest, 3), "offsets of its sequences");
    check_refused(FIELD(longest, 5), "offsets of its sequences");
    for (size_t i = 0; i < 4; i++) {
        const int64_t wrong[] = {-1, 16, INT64_MAX, INT64_MIN};
        for (int k = 0; k < COUNT_OF(wrong); k++) {
            check_refused(altered(OFFSETS + 8 * i, wrong[k], 8), "offsets of its sequences");
            check_refused(altered(HEADER_OFFSETS + 8 * i, wrong[k], 8), "offsets of its names");
        }
    }
    check_refused(altered(CODES, WM_CODE_PAD, 1), "a letter");
    check_refused(altered(CODES + 5, 255, 1), "a letter");
    check_refused(altered(HEADER_OFFSETS + 8, 0, 8), "a name");
    check_refused(altered(HEADERS, '\t', 1), "a name");
    check_refused(altered(HEADERS + 1, 'x', 1), "a name");
    check_refused(altered(HEADERS + 3, '\n', 1), "a name");
    check_refused(altered(HEADERS + 3, 0, 1), "a name");
    check_refused(altered(HEADERS + 13, 'x', 1), "a name");
    check_refused(altered(HEADERS + 14, 'x', 1), "a name");
}

static wm_status read_and_save(wm_context *context, void *user) {
    (void)user;
    wm_sequences *set = NULL;
    wm_status status = wm_sequences_read(context, "in", &set);
    if (status == WM_OK) status = wm_sequences_save(context, set, "copy");
    wm_sequences_free(set);
    CHECK_EQUAL(unlink("copy") == 0, status == WM_OK);
    return status;
}

static void failed_allocations_leave_nothing(void) {
    put_file("in", FIXTURE);
    fail_each_allocation(ctx, read_and_save, NULL);
    put_file("in", gzipped(FIXTURE));
    fail_each_allocation(ctx, read_and_save, NULL);
}

static bool cancel_once_written(void *user, const char *stage, double fraction) {
    (void)user;
    return strcmp(stage, "writing") != 0 || fraction < 1;
}

static void a_canceled_save_leaves_nothing(void) {
    put_file("in", FIXTURE);
    wm_context_set_progress(ctx, cancel_once_written, NULL);
    CHECK_EQUAL(read_and_save(ctx, NULL), WM_ECANCELED);
    wm_context_set_progress(ctx, NULL, NULL);
}

int main(void) {
    ctx = enter_test();
    RUN(version_1_is_read_and_written);
    RUN(sets_survive_every_route);
    RUN(a_file_is_mapped_and_can_be_replaced_meanwhile);
    RUN(standard_input_is_read_from_where_it_stands);
    RUN(a_slice_is_saved_like_a_set_of_its_own);
    RUN(every_other_length_is_refused);
    RUN(every_flipped_bit_is_refused);
    RUN(every_block_is_verified);
    RUN(right_checksums_do_not_excuse_a_wrong_structure);
    RUN(failed_allocations_leave_nothing);
    RUN(a_canceled_save_leaves_nothing);
    leave_test(ctx);
}
