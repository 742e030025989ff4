/* Reading a file in batches. */
#include "formats/support.h"
#include "runtime/memory.h"

static wm_context *ctx;

typedef struct limits {
    int64_t records, letters;
} limits;

static blob with_qualities(const wm_sequences *set) {
    blob text = listing(set);
    for (int64_t i = 0; i < wm_sequences_count(set); i++) {
        const char *qualities = wm_sequences_qualities(set, i);
        if (qualities) text = joined(text, blob_of(qualities, (size_t)wm_sequences_length(set, i)));
    }
    return text;
}

/* Each batch's listing and qualities, and then a slash. */
static wm_status read_batches(const char *path, wm_sequence_reader_options options, limits most, blob *out) {
    wm_sequence_reader *reader = NULL;
    wm_status status = wm_sequence_reader_open(ctx, path, &options, &reader);
    *out = BLOB("");
    for (double before = 0; status == WM_OK && !wm_sequence_reader_ended(reader);) {
        wm_sequences *set = NULL;
        status = wm_sequence_reader_next(ctx, reader, most.records, most.letters, &set);
        if (status == WM_OK) *out = joined(*out, joined(with_qualities(set), BLOB("/")));
        wm_sequences_free(set);
        CHECK(wm_sequence_reader_fraction(reader) >= before && wm_sequence_reader_fraction(reader) <= 1);
        before = wm_sequence_reader_fraction(reader);
    }
    wm_sequence_reader_free(reader);
    return status;
}

static blob batches(const char *path, wm_sequence_reader_options options, limits most) {
    blob text;
    CHECK_OK(ctx, read_batches(path, options, most, &text));
    return text;
}

static void make_index(void) {
    wm_sequences *set = NULL;
    CHECK_OK(ctx, wm_sequences_read(ctx, "in", &set));
    CHECK_OK(ctx, wm_sequences_save(ctx, set, "index"));
    wm_sequences_free(set);
}

static const wm_sequence_reader_options plain = WM_SEQUENCE_READER_OPTIONS;
static const wm_sequence_reader_options keeping = {sizeof keeping, .qualities = true};
static const wm_sequence_reader_options sampling = {sizeof sampling, .sample = true};

#define MIXED ">a one\nACGTACGT\n@b\nAC\nG\n+\n@\nI!\n@c\n\n+\n\n>d\nMKV\n;end\n\n"

static void every_kind_of_file_is_cut_alike(void) {
    put_file("in", BLOB(MIXED));
    put_file("gzip", gzipped(BLOB(MIXED)));
    put_file("zstd", zstd_frame(BLOB(MIXED)));
    make_index();
    const char *const paths[] = {"in", "gzip", "zstd", "index"};
    for (int i = 0; i < COUNT_OF(paths); i++) {
        CHECK(same_bytes(batches(paths[i], plain, (limits){2, INT64_MAX}),
                         BLOB("a|one|ACGTACGT\nb||ACG\n/c||\nd||MKV\n/")));
        CHECK(same_bytes(batches(paths[i], plain, (limits){INT64_MAX, 9}),
                         BLOB("a|one|ACGTACGT\n/b||ACG\nc||\n/d||MKV\n/")));
    }
}

static void qualities_are_kept_on_request(void) {
    put_file("in", BLOB(MIXED));
    CHECK(same_bytes(batches("in", keeping, (limits){1, 99}),
                     BLOB("a|one|ACGTACGT\n/b||ACG\n@I!/c||\n/d||MKV\n/")));

    wm_sequence_reader *reader = NULL;
    wm_sequences *set = NULL;
    CHECK_OK(ctx, wm_sequence_reader_open(ctx, "in", &keeping, &reader));
    CHECK_OK(ctx, wm_sequence_reader_next(ctx, reader, 9, 99, &set));
    CHECK_FAILS(ctx, wm_sequences_save(ctx, set, "index"), WM_EINVAL, "cannot hold qualities");
    wm_sequences_free(set);
    CHECK_READS(ctx, wm_sequence_reader_next(ctx, reader, 9, 99, &set), &set, BLOB(""));
    wm_sequence_reader_free(reader);
}

static blob long_fastq(int records, size_t length) {
    blob text = repeated(' ', (size_t)records * (2 * length + 16));
    char *at = text.data;
    for (int i = 0; i < records; i++) {
        const size_t size = length - (size_t)i % 100;
        at += sprintf(at, "@r%d\n", i);
        at = (char *)memset(at, "ACGT"[i % 4], size) + size;
        at += sprintf(at, "\n+\n");
        at = (char *)memset(at, '!' + i % 94, size) + size;
        *at++ = '\n';
    }
    return text;
}

static void threads_do_not_move_the_cuts(void) {
    put_file("in", long_fastq(70, 50000));
    const limits cases[] = {{30, INT64_MAX}, {INT64_MAX, 3000000}};
    for (int i = 0; i < COUNT_OF(cases); i++) {
        blob outcomes[2];
        for (int k = 0; k < 2; k++) {
            wm_sequence_reader *reader = NULL;
            CHECK_OK(ctx, wm_context_set_threads(ctx, 1 + 2 * k));
            CHECK_OK(ctx, wm_sequence_reader_open(ctx, "in", &keeping, &reader));
            outcomes[k] = BLOB("");
            for (int64_t first = 0; !wm_sequence_reader_ended(reader);) {
                wm_sequences *set = NULL;
                CHECK_OK(ctx, wm_sequence_reader_next(ctx, reader, cases[i].records, cases[i].letters, &set));
                for (int64_t r = 0; r < wm_sequences_count(set); r++, first++) {
                    const char *qualities = wm_sequences_qualities(set, r);
                    CHECK_EQUAL(wm_sequences_length(set, r), 50000 - first);
                    CHECK(qualities[0] == '!' + first && qualities[49999 - first] == '!' + first);
                }
                outcomes[k] = joined(outcomes[k], repeated((char)first, 1));
                wm_sequences_free(set);
            }
            wm_sequence_reader_free(reader);
        }
        CHECK(outcomes[0].size == 3 && outcomes[0].data[2] == 70 && same_bytes(outcomes[0], outcomes[1]));
    }
}

static void the_first_batch_can_settle_the_alphabet(void) {
    const blob record = joined(joined(BLOB(">r\n"), repeated('A', 4000)), BLOB("\n"));
    put_file("in", joined(joined(record, record), joined(record, joined(record, record))));
    make_index();
    const blob listed = joined(joined(BLOB("r||"), repeated('A', 4000)), BLOB("\n"));
    const blob alone = joined(listed, BLOB("/"));
    const blob expected = joined(joined(joined(listed, listed), alone), joined(alone, alone));
    CHECK(same_bytes(batches("in", sampling, (limits){1, 1}), expected));
    CHECK(same_bytes(batches("index", sampling, (limits){1, 1}), expected));
}

static void faults_keep_their_place_in_the_file(void) {
    put_file("in", BLOB(">a\nAC\n>b\nAQ\n>c\nA?\n"));
    wm_sequence_reader *reader = NULL;
    wm_sequences *set = NULL;
    CHECK_OK(ctx, wm_sequence_reader_open(
                      ctx, "in", &(wm_sequence_reader_options){sizeof plain, .name = "alias"}, &reader));
    CHECK_FAILS(ctx, wm_sequence_reader_next(ctx, reader, 0, 1, &set), WM_EINVAL, "1 or more");
    CHECK_READS(ctx, wm_sequence_reader_next(ctx, reader, 1, 99, &set), &set, BLOB("a||AC\n"));
    CHECK_OK(ctx, wm_sequence_reader_next(ctx, reader, 1, 99, &set));
    CHECK_FAILS(ctx, wm_sequences_check(ctx, set, WM_NUCLEOTIDE), WM_EFORMAT, "alias: record 2 'b'");
    wm_sequences_free(set);
    CHECK_FAILS(ctx, wm_sequence_reader_next(ctx, reader, 1, 99, &set), WM_EFORMAT,
                "alias: line 6, column 2, record 3 'c'");
    CHECK_FAILS(ctx, wm_sequence_reader_next(ctx, reader, 1, 99, &set), WM_EINVAL, "after a failure");
    wm_sequence_reader_free(reader);
    CHECK_FAILS(ctx, wm_sequence_reader_open(ctx, "absent", NULL, &reader), WM_EIO, "absent");
    CHECK(!reader);
}

static void memory_does_not_grow_with_the_file(void) {
    put_file("in", random_fasta(1, 10000, 500));
    CHECK_OK(ctx, wm_context_set_memory(ctx, 600000));
    wm_sequence_reader *reader = NULL;
    wm_sequences *set = NULL;
    CHECK_OK(ctx, wm_sequence_reader_open(ctx, "in", NULL, &reader));
    int64_t records = 0;
    while (!wm_sequence_reader_ended(reader)) {
        CHECK_OK(ctx, wm_sequence_reader_next(ctx, reader, INT64_MAX, 50000, &set));
        records += wm_sequences_count(set);
        wm_sequences_free(set);
    }
    CHECK_EQUAL(records, 10000);
    wm_sequence_reader_free(reader);
    CHECK_OK(ctx, wm_context_set_memory(ctx, 0));
}

static wm_status attempt(wm_context *context, void *path) {
    (void)context;
    blob text;
    return read_batches(path, keeping, (limits){2, 99}, &text);
}

static void every_allocation_may_fail(void) {
    put_file("in", gzipped(BLOB(MIXED)));
    make_index();
    fail_each_allocation(ctx, attempt, "in");
    fail_each_allocation(ctx, attempt, "index");
}

int main(void) {
    ctx = enter_test();
    RUN(every_kind_of_file_is_cut_alike);
    RUN(qualities_are_kept_on_request);
    RUN(threads_do_not_move_the_cuts);
    RUN(the_first_batch_can_settle_the_alphabet);
    RUN(faults_keep_their_place_in_the_file);
    RUN(memory_does_not_grow_with_the_file);
    RUN(every_allocation_may_fail);
    leave_test(ctx);
}
