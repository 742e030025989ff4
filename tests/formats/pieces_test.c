/* Reading on several threads gives what reading on one does: the same records, or the same message. */
#include "formats/pieces.h"
#include "formats/support.h"
#include "runtime/memory.h"

static wm_context *ctx;

static wm_status read_in_pieces(int threads, int64_t piece_bytes, wm_sequences **out) {
    CHECK_OK(ctx, wm_context_set_threads(ctx, threads));
    wm_source *source = NULL;
    wm_status status = wm_source_open(ctx, "in", &source);
    wm_builder builder = {.ctx = ctx};
    wm_fastx reader = {.text = WM_TEXT(source), .builder = &builder};
    if (status == WM_OK) status = wm_fastx_read(&reader, WM_NO_QUOTA, piece_bytes);
    if (status == WM_OK) status = wm_builder_finish(&builder, NULL, out);
    wm_builder_release(&builder);
    wm_free(reader.text.kept);
    wm_source_free(source);
    return status;
}

/* The listing, or the message. */
static blob outcome(int threads, int64_t piece_bytes, wm_status *status) {
    wm_sequences *set = NULL;
    *status = read_in_pieces(threads, piece_bytes, &set);
    const char *message = wm_context_error(ctx);
    const blob result = *status == WM_OK ? listing(set) : blob_of(message, strlen(message));
    wm_sequences_free(set);
    return result;
}

/* Among these are qualities that look like headers and '+' lines, and so draw wrong cuts. */
static const char *const records[] = {
    ">a one\nACGT\nAC\n",
    ">b\r\nMKV*\r\n\r\n",
    ">c\rWY\r",
    ">\n",
    " >d\n;>x\nacgu\n",
    ">long\nACGTACGTACGTACGTACGTACGTACGTACGTACGTACGTACGTACGTACGTACGTACGTACGTACGTACGTACGTACGTACGTACGT\n",
    "@e\nACGT\n+\nIIII\n",
    "@f\nAC\n+\n>I\n",
    "@g\nACGTAC\n+\n@I\nII\n+I\n",
    "@h\nACGT\n+\n>A\nCG\n",
    "@i\n\n+\n\n",
};
enum { FASTA_RECORDS = 6 };

static blob random_records(uint64_t *seed, int first, int last) {
    blob text = BLOB("");
    for (int i = 0; i < 60; i++) {
        const char *record = records[random_between(seed, first, last)];
        text = joined(text, blob_of(record, strlen(record)));
    }
    return text;
}

static void any_cuts_give_the_same_outcome(void) {
    int failures = 0, successes = 0;
    for (uint64_t trial = 0; trial < 300; trial++) {
        uint64_t seed = trial;
        blob text = random_records(&seed, trial % 3 == 0 ? FASTA_RECORDS : 0,
                                   (trial % 3 == 1 ? FASTA_RECORDS : COUNT_OF(records)) - 1);
        const int64_t spoiled = random_between(&seed, 0, (int64_t)text.size - 1);
        if (trial % 2) text.data[spoiled] = "?>@+\n"[random_between(&seed, 0, 4)];
        put_file("in", text);

        wm_status expected_status = WM_OK, status = WM_OK;
        const blob expected = outcome(1, WM_PIECE_BYTES, &expected_status);
        const blob actual = outcome(2 + (int)(trial % 5) / 2, random_between(&seed, 4, 120), &status);
        if (status != expected_status || !same_bytes(actual, expected))
            FAIL("trial %" PRIu64 " gave\n%s\nand not\n%s", trial, actual.data, expected.data);
        successes += status == WM_OK;
        failures += status != WM_OK;
    }
    CHECK(successes >= 150 && failures >= 50);
}

static void a_large_file_reads_alike_and_its_faults_keep_their_place(void) {
    const blob text = random_fasta(1, 20000, 500);
    wm_sequences *set = NULL;
    CHECK(text.size > (size_t)4 * WM_PIECE_BYTES);
    CHECK_OK(ctx, wm_context_set_threads(ctx, 1));
    CHECK_OK(ctx, read_blob(ctx, text, &set));
    const blob expected = listing(set);
    wm_sequences_free(set);

    CHECK_OK(ctx, wm_context_set_threads(ctx, 3));
    CHECK_READS(ctx, read_blob(ctx, text, &set), &set, expected);
    CHECK_FAILS(ctx, read_blob(ctx, joined(joined(text, BLOB(">x\nAC?\n")), text), &set), WM_EFORMAT,
                "line 40002, column 3, record 20001 'x'");
}

static void a_shortage_of_memory_is_survived_or_reported(void) {
    put_file("in", random_fasta(2, 40, 100));
    wm_status status = WM_OK;
    const blob expected = outcome(1, WM_PIECE_BYTES, &status);
    int survived = 0, reported = 0;
    for (int64_t successes = 0; successes < 300; successes++) {
        wm_memory_fail_after(ctx, successes);
        const blob actual = outcome(2, 200, &status);
        wm_memory_fail_after(ctx, -1);
        CHECK(status == WM_OK ? same_bytes(actual, expected) : status == WM_ENOMEM);
        CHECK_EQUAL(wm_memory_used(ctx), 0);
        survived += status == WM_OK;
        reported += status != WM_OK;
    }
    CHECK(survived > 0 && reported > 0);
}

static void the_limit_on_records_holds(void) {
    enum { ALLOWED = 10 };
    wm_source *source = NULL;
    put_file("in", random_fasta(3, 200, 50));
    CHECK_OK(ctx, wm_context_set_threads(ctx, 2));
    CHECK_OK(ctx, wm_source_open(ctx, "in", &source));
    wm_builder builder = {.ctx = ctx, .count = WM_MAX_SEQUENCES - ALLOWED};
    wm_fastx reader = {.text = WM_TEXT(source), .builder = &builder};
    CHECK_FAILS(ctx, wm_fastx_read(&reader, WM_NO_QUOTA, 1000), WM_ELIMIT,
                "line 21, column 1: there are more records");
    wm_builder_release(&builder);
    wm_source_free(source);
}

int main(void) {
    ctx = enter_test();
    RUN(any_cuts_give_the_same_outcome);
    RUN(a_large_file_reads_alike_and_its_faults_keep_their_place);
    RUN(a_shortage_of_memory_is_survived_or_reported);
    RUN(the_limit_on_records_holds);
    leave_test(ctx);
}
