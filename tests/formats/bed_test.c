/* BED files, and the intervals that they give. */
#include "formats/bed.h"
#include "formats/support.h"
#include "runtime/memory.h"

enum { LENGTH = 40, SEQUENCES = 6 };

static wm_context *ctx;
static wm_sequences *sequences;
static const char *const names[SEQUENCES] = {"chr2 second", "chr1", "track", "gi|1,2;3", "twin", "twin"};

static wm_status read_bed(blob content, wm_intervals *out) {
    put_file("in", content);
    return wm_bed_read(ctx, "in", sequences, out);
}

/* `expected` has "sequence:begin-end " for each interval. */
static void check_reads(blob content, const char *expected) {
    wm_intervals all;
    CHECK_OK(ctx, read_bed(content, &all));
    char text[256] = "";
    for (const wm_interval *it = all.items; it < all.items + all.count; it++)
        snprintf(text + strlen(text), sizeof text - strlen(text), "%" PRId64 ":%" PRId64 "-%" PRId64 " ",
                 it->sequence, it->begin, it->end);
    if (strcmp(text, expected) != 0) FAIL("%s, not %s", text, expected);
    wm_free(all.items);
}

static void forms(void) {
    check_reads(BLOB("chr1\t0\t40"), "1:0-40 ");
    check_reads(BLOB("browser position chr1:1-9\ntrack name=\"a b\"\ntrack\n# chr2 1 2\n\nchr1 3  9\n"),
                "1:3-9 ");
    check_reads(BLOB("chr1\t3\t9\ta name\t0\t-\t4\t5\t255,0,0\t2\t1,1,\t0,5,\n"), "1:3-9 ");
    check_reads(BLOB("\xef\xbb\xbf"
                     "chrom\tchromStart\tchromEnd\r\n\"chr2\"\t1e+01\t12.0\r\n"),
                "0:10-12 ");
    check_reads(BLOB("track\t1\t2\ngi|1,2;3\t3\t4\n"), "2:1-2 3:3-4 ");
    check_reads(BLOB("chr1 20 30\nchr2 5 5\nchr1 5 10\nchr1 10 12\nchr1 22 25\nchr2 0 6\n"),
                "0:0-6 1:5-12 1:20-30 ");
    check_reads(BLOB("chr1\t1 020\nchr2 1 2 100\n"), "0:1-2 1:1-20 ");
    check_reads(gzipped(BLOB("chr1\t1\t2\n")), "1:1-2 ");
}

static void check_refused(blob content, const char *words) {
    wm_intervals all;
    CHECK_FAILS(ctx, read_bed(content, &all), WM_EFORMAT, words);
    CHECK(!all.items && all.count == 0);
}

static void refusals(void) {
    check_refused(BLOB(""), "in: it has no region");
    check_refused(BLOB("track\nchr1 4 4\n"), "in: it has no region");
    check_refused(BLOB("chr1 1 2\n1 1 2\n"),
                  "in: line 2: the reference has no sequence '1'; its first is named 'chr2'");
    check_refused(BLOB("twin 1 2\n"), "several sequences named 'twin'");
    check_refused(BLOB("chr1 1 41\n"), "the end '41' lies outside 'chr1', which has 40 bases");
    check_refused(BLOB("chr1 1 99999999999999999999999\n"), "lies outside");
    check_refused(BLOB("chr1 9 3\n"), "the start 9 lies after the end 3");
    check_refused(BLOB("chr1 -1 3\n"), "the start '-1' is not a whole number");
    check_refused(BLOB("chr1 1 2.5\n"), "the end '2.5' is not");
    check_refused(BLOB("chr1 0 1.000\n"), "the end '1.000' is not");
    check_refused(BLOB("chr1 0 1,000\n"), "the end '1,000' is not");
    check_refused(BLOB("chr1\t0\t1 000\n"), "the end '1 000' is not");
    check_refused(BLOB("chr1\t1 020\t2 000\n"), "the start '1 020' is not");
    check_refused(BLOB("chr1 inf 9\n"), "the start 'inf' is not");
    check_refused(BLOB("#N/A 0 1\n"), "no sequence '#N/A'");
    check_refused(BLOB("chr1:1-20\n"), "expected a name, a start and an end");
    check_refused(BLOB("chr1,1,20\n"), "expected a name, a start and an end");
}

static void check_overlaps(const wm_intervals *all, int sequence, const bool covered[LENGTH]) {
    for (int begin = 0; begin <= LENGTH; begin++) {
        bool any = false;
        for (int end = begin; end <= LENGTH; end++) {
            CHECK(wm_intervals_overlap(all, (wm_interval){sequence, begin, end}) == any);
            any |= end < LENGTH && covered[end];
        }
    }
}

static void overlaps(void) {
    static const char *const first_names[] = {"chr2", "chr1", "track"};
    for (uint64_t seed = 0; seed < 50; seed++) {
        uint64_t random = seed;
        bool covered[SEQUENCES][LENGTH] = {0};
        char text[512], *at = text;
        for (int64_t i = random_between(&random, 1, 15); i > 0; i--) {
            const int64_t sequence = random_between(&random, 0, 2), size = random_between(&random, 1, 9);
            const int64_t begin = random_between(&random, 0, LENGTH - size);
            at +=
                snprintf(at, 32, "%s %" PRId64 " %" PRId64 "\n", first_names[sequence], begin, begin + size);
            memset(&covered[sequence][begin], true, (size_t)size);
        }
        wm_intervals all;
        CHECK_OK(ctx, read_bed(blob_of(text, (size_t)(at - text)), &all));
        for (int sequence = 0; sequence < SEQUENCES; sequence++)
            check_overlaps(&all, sequence, covered[sequence]);
        wm_free(all.items);
    }
}

static wm_status attempt(wm_context *context, void *user) {
    (void)user;
    wm_intervals all;
    const wm_status status = wm_bed_read(context, "in", sequences, &all);
    wm_free(all.items);
    return status;
}

static void allocations(void) {
    put_file("in", BLOB("chr1 1 2\nchr2 1 2"));
    fail_each_allocation(ctx, attempt, NULL);
}

int main(void) {
    wm_context *inputs = test_context();
    int64_t offsets[SEQUENCES + 1];
    for (int64_t i = 0; i <= SEQUENCES; i++) offsets[i] = i * LENGTH;
    ctx = enter_test();
    const blob letters = repeated('A', (size_t)offsets[SEQUENCES]);
    CHECK_OK(inputs, wm_sequences_create(inputs, letters.data, offsets, names, SEQUENCES, &sequences));
    RUN(forms);
    RUN(refusals);
    RUN(overlaps);
    RUN(allocations);
    leave_test(ctx);
    wm_sequences_free(sequences);
    wm_context_free(inputs);
    return 0;
}
