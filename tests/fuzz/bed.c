/* The reader of BED files. */
#include "formats/bed.h"
#include "fuzz/fuzz.h"
#include "runtime/memory.h"

const fuzz_seed fuzz_seeds[] = {
    SEED("a\t0\t9\nA 2 5\na\t9\t12\tname\t0\t-\n# a comment\nA\t1\t3"),
    SEED("\357\273\277browser hide all\r\ntrack name=\"x y\"\r\nchrom start end\r\n\"a\" 1e1 20.0\r\n"),
    SEED("\377\376a\0 \0\60\0 \0\67\0\n\0"),
};
const int fuzz_seed_count = COUNT_OF(fuzz_seeds);

static void check_intervals(const wm_intervals *all, const wm_sequences *sequences) {
    wm_interval last = {-1, 0, 0};
    for (int64_t i = 0; i < all->count; last = all->items[i++]) {
        const wm_interval it = all->items[i];
        CHECK(it.sequence >= 0 && it.sequence < wm_sequences_count(sequences));
        CHECK(it.begin >= 0 && it.begin < it.end && it.end <= wm_sequences_length(sequences, it.sequence));
        CHECK(it.sequence > last.sequence || (it.sequence == last.sequence && it.begin > last.end));
        CHECK(wm_intervals_overlap(all, it));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char *const names[] = {"a", "A", "X", "X", ""};
    static const int64_t offsets[] = {0, 20, 29, 30, 31, 32};
    fuzz_case input = fuzz_begin(data, size);
    wm_sequences *sequences = NULL;
    CHECK_OK(input.ctx, wm_sequences_create(input.ctx, "ACGTACGTACGTACGTACGTACGTACGTACGT", offsets, names,
                                            COUNT_OF(names), &sequences));
    wm_intervals all;
    const wm_status status = wm_bed_read(input.ctx, input.path, sequences, &all);
    CHECK((status == WM_OK) == (all.count > 0));
    check_intervals(&all, sequences);
    wm_free(all.items);
    wm_sequences_free(sequences);
    fuzz_end(&input, status);
    return 0;
}
