/* What lies under the parser: compression, UTF-16, pipes, foreign files, memory and progress. */
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "formats/support.h"
#include "runtime/memory.h"

static wm_context *ctx;

#define FIRST BLOB(">a one\nACGTACGTACGTACGTACGT\nAC")
#define SECOND BLOB("GT\n>b\nMKV\n")
#define BOTH BLOB("a|one|ACGTACGTACGTACGTACGTACGT\nb||MKV\n")
#define SKIPPABLE BLOB("\x5e\x2a\x4d\x18\3\0\0\0>x\n")

/* A gzip member with the extra field that gives its size, from section 4.1 of the SAM specification. */
static blob bgzf_block(blob plain) {
    enum { GZIP_HEADER = 10 };
    const blob member = gzipped(plain);
    const blob block = joined(BLOB("\x1f\x8b\x08\x04\0\0\0\0\0\xff\6\0BC\2\0\0\0"),
                              (blob){member.data + GZIP_HEADER, member.size - GZIP_HEADER});
    block.data[16] = (char)(block.size - 1);
    block.data[17] = (char)((block.size - 1) >> 8);
    return block;
}

/* A zstd frame of one raw block that asks for a window of 2^window_log bytes. */
static blob zstd_with_window(int window_log) {
    const blob frame = BLOB("\x28\xb5\x2f\xfd\0?\x29\0\0>a\nA\n");
    frame.data[5] = (char)((window_log - 10) << 3);
    return frame;
}

static void check_reads_any_way(blob content, blob expected) {
    wm_sequences *set = NULL;
    CHECK_READS(ctx, read_blob(ctx, content, &set), &set, expected);
    CHECK_READS(ctx, read_piecewise(ctx, content, content.size < 1000 ? 1 : 4099, &set), &set, expected);
}

static void streams_may_have_several_parts(void) {
    const blob empty = BLOB("");
    check_reads_any_way(joined(joined(gzipped(FIRST), gzipped(empty)), gzipped(SECOND)), BOTH);
    check_reads_any_way(joined(joined(bgzf_block(FIRST), bgzf_block(SECOND)), bgzf_block(empty)), BOTH);
    check_reads_any_way(joined(joined(zstd_frame(FIRST), zstd_frame(empty)), zstd_frame(SECOND)), BOTH);
    check_reads_any_way(joined(joined(SKIPPABLE, zstd_frame(joined(FIRST, SECOND))), SKIPPABLE), BOTH);
}

static void streams_may_span_many_windows(void) {
    const blob texts[] = {random_fasta(1, 3000, 300), joined(BLOB(">a\n"), repeated('A', (1 << 20) - 3))};
    for (int i = 0; i < COUNT_OF(texts); i++) {
        wm_sequences *set = NULL;
        CHECK_OK(ctx, read_blob(ctx, texts[i], &set));
        check_reads_any_way(gzipped(texts[i]), listing(set));
        check_reads_any_way(zstd_frame(texts[i]), listing(set));
        wm_sequences_free(set);
    }
}

static void long_windows_are_charged_to_the_budget(void) {
    wm_sequences *set = NULL;
    CHECK_READS(ctx, read_blob(ctx, zstd_with_window(28), &set), &set,
                BLOB("a||A\n")); /* past zstd's default */
    CHECK_OK(ctx, wm_context_set_memory(ctx, 64 << 20));
    CHECK_FAILS(ctx, read_blob(ctx, zstd_with_window(28), &set), WM_ENOMEM, "budget");
    CHECK_OK(ctx, wm_context_set_memory(ctx, 0));
}

static void every_truncation_is_noticed(void) {
    const blob parts[][2] = {{gzipped(FIRST), gzipped(SECOND)},
                             {zstd_frame(FIRST), zstd_frame(SECOND)},
                             {zstd_frame(FIRST), SKIPPABLE}};
    wm_sequences *set = NULL;
    for (int i = 0; i < COUNT_OF(parts); i++) {
        const blob whole = joined(parts[i][0], parts[i][1]);
        for (size_t size = 1; size < whole.size; size++)
            if (size != parts[i][0].size) /* which leaves a whole stream */
                CHECK_FAILS(ctx, read_blob(ctx, (blob){whole.data, size}, &set), WM_EFORMAT,
                            size < 4 ? "in: " : "data is truncated");
    }
    CHECK_FAILS(ctx, read_blob(ctx, bgzf_block(FIRST), &set), WM_EFORMAT, "in: the BGZF data is truncated");
}

static void no_flipped_bit_changes_the_sequences(void) {
    const blob streams[] = {gzipped(joined(FIRST, SECOND)), zstd_frame(joined(FIRST, SECOND))};
    for (int i = 0; i < COUNT_OF(streams); i++)
        for (size_t bit = 0; bit < 8 * streams[i].size; bit++) {
            wm_sequences *set = NULL;
            const blob flipped = blob_of(streams[i].data, streams[i].size);
            ((uint8_t *)flipped.data)[bit / 8] ^= (uint8_t)(1U << bit % 8);
            const wm_status status = read_blob(ctx, flipped, &set);
            if (status != WM_EFORMAT) CHECK_READS(ctx, status, &set, BOTH); /* a time stamp, say */
        }
}

static void damage_is_not_blamed_on_the_text(void) {
    wm_sequences *set = NULL;
    const blob stream = gzipped(joined(BLOB(">a\n?\n"), random_fasta(2, 2000, 300)));
    CHECK_FAILS(ctx, read_blob(ctx, stream, &set), WM_EFORMAT, "line 2, column 1");
    stream.data[stream.size - 8] ^= 1; /* the checksum, several windows later */
    CHECK_FAILS(ctx, read_blob(ctx, stream, &set), WM_EFORMAT, "in: the gzip data is damaged");
}

static void nothing_may_follow_a_stream(void) {
    const blob tails[] = {BLOB("\n"), BLOB("\0\0\0\0\0\0\0\0"), SECOND};
    wm_sequences *set = NULL;
    for (int i = 0; i < COUNT_OF(tails); i++) {
        CHECK_FAILS(ctx, read_blob(ctx, joined(gzipped(FIRST), tails[i]), &set), WM_EFORMAT, "else follows");
        CHECK_FAILS(ctx, read_blob(ctx, joined(zstd_frame(FIRST), tails[i]), &set), WM_EFORMAT,
                    "else follows");
    }
    CHECK_FAILS(ctx, read_blob(ctx, joined(gzipped(FIRST), zstd_frame(SECOND)), &set), WM_EFORMAT,
                "else follows");
}

static blob utf16(const uint16_t *units, bool big_endian) {
    blob text = BLOB("");
    for (; *units; units++) {
        const uint8_t bytes[] = {(uint8_t)(*units >> 8), (uint8_t)*units, (uint8_t)(*units >> 8)};
        text = joined(text, blob_of(bytes + !big_endian, 2));
    }
    return text;
}

static void utf16_reads_as_utf8(void) {
    wm_sequences *set = NULL;
    for (int big_endian = 0; big_endian < 2; big_endian++) {
        const blob text = utf16(
            u"\ufeff>a \u00e9\u4e2d\U0001f9ec\r\nAC\r\n\ufeff>\xdc00\xd800z\r\nM\r\n>\xd800", big_endian);
        const blob expected = BLOB("a|\u00e9\u4e2d\U0001f9ec|AC\n\ufffd\ufffdz||M\n\ufffd||\n");
        check_reads_any_way(text, expected);
        check_reads_any_way(gzipped(text), expected);
        CHECK_FAILS(ctx, read_blob(ctx, (blob){text.data, text.size - 1}, &set), WM_EFORMAT, "truncated");
        CHECK_FAILS(ctx, read_blob(ctx, utf16(u">a\nAC\n", big_endian), &set), WM_EFORMAT,
                    "UTF-16 text without");
    }
    /* Two bytes become three, so here the upper window fills before the lower one empties. */
    CHECK_OK(ctx, read_blob(ctx, joined(BLOB("\xff\xfe>\0"), repeated('N', 200000)), &set));
    CHECK_EQUAL(strlen(wm_sequences_name(set, 0)), 300000);
    wm_sequences_free(set);
}

static void foreign_files_are_named(void) {
    const blob tar = repeated(0, 1024);
    memcpy(tar.data, "db.fa", 5);
    memcpy(tar.data + 257, "ustar", 5);
    const struct {
        blob content;
        const char *words;
    } files[] = {
        {BLOB("BZh91AY&SY"), "in: this seems to be compressed with bzip2, not FASTA or FASTQ; pipe it"},
        {BLOB("\3757zXZ\0\0\4"), "xz -dc"},
        {BLOB("PK\3\4\x14\0"), "zip archive"},
        {joined(bgzf_block(BLOB("BAM\1\0\0\0\0")), bgzf_block(BLOB(""))),
         "BAM, not FASTA or FASTQ; convert it"},
        {BLOB("@HD\tVN:1.6\tSO:coordinate\n"), "SAM"},
        {BLOB("LOCUS       NC_012920  16569 bp\n"), "GenBank"},
        {BLOB("ID   P53_HUMAN  Reviewed;\n"), "UniProt"},
        {BLOB("<!DOCTYPE html>\n"), "web page"},
        {BLOB("\xff\xfe\0\0>\0\0\0"), "UTF-32"},
        {BLOB("\177ELF\2\1\1\0"), "binary data"},
        {gzipped(gzipped(FIRST)), "compressed twice"},
        {gzipped(tar), "tar archive"},
    };
    wm_sequences *set = NULL;
    for (int i = 0; i < COUNT_OF(files); i++)
        CHECK_FAILS(ctx, read_blob(ctx, files[i].content, &set), WM_EFORMAT, files[i].words);
    CHECK_FAILS(ctx, wm_sequences_read(ctx, "/dev/zero", &set), WM_EFORMAT, "binary data");
    CHECK_FAILS(ctx, wm_sequences_read(ctx, ".", &set), WM_EIO, ".: this is a directory");
    CHECK_FAILS(ctx, wm_sequences_read(ctx, "absent", &set), WM_EIO, "absent: cannot open: No such file");
    CHECK_FAILS(ctx, wm_sequences_read(ctx, "", &set), WM_EINVAL, "empty");
}

/* ---- Pipes and progress ---- */

static void a_pipe_reads_by_its_descriptor(void) {
    int ends[2];
    char path[32];
    const blob content = gzipped(joined(FIRST, SECOND));
    CHECK(pipe(ends) == 0 && write(ends[1], content.data, content.size) > 0 && close(ends[1]) == 0);
    snprintf(path, sizeof path, "/dev/fd/%d", ends[0]);
    wm_sequences *set = NULL;
    CHECK_READS(ctx, wm_sequences_read(ctx, path, &set), &set, BOTH);
    close(ends[0]);
}

typedef struct spectator {
    int calls, cancel_at, feed_at;
    double first, last;
} spectator;

static bool spectate(void *user, const char *stage, double fraction) {
    spectator *seen = user;
    CHECK(strcmp(stage, "reading") == 0);
    if (++seen->calls == 1) seen->first = fraction;
    seen->last = fraction;
    if (seen->calls == seen->feed_at) {
        const int fifo = open("fifo", O_WRONLY);
        CHECK(fifo >= 0 && write(fifo, ">a\nA\n", 5) == 5 && close(fifo) == 0);
    }
    return seen->calls != seen->cancel_at;
}

static wm_status read_watched(const char *path, spectator *seen, wm_sequences **out) {
    wm_context_set_progress(ctx, spectate, seen);
    const wm_status status = wm_sequences_read(ctx, path, out);
    wm_context_set_progress(ctx, NULL, NULL);
    return status;
}

static void a_fifo_is_awaited_but_not_past_a_cancellation(void) {
    wm_sequences *set = NULL;
    CHECK(mkfifo("fifo", 0600) == 0);
    spectator late_writer = {.feed_at = 2};
    CHECK_READS(ctx, read_watched("fifo", &late_writer, &set), &set, BLOB("a||A\n"));
    CHECK(late_writer.first < 0);
    CHECK_EQUAL(read_watched("fifo", &(spectator){.cancel_at = 2}, &set), WM_ECANCELED);
}

static void reading_reports_progress(void) {
    wm_sequences *set = NULL;
    spectator seen = {0};
    put_file("in", joined(FIRST, SECOND));
    CHECK_READS(ctx, read_watched("in", &seen, &set), &set, BOTH);
    CHECK(seen.first == 0 && seen.last == 1);
    for (int call = 1; call <= 2; call++) {
        CHECK_EQUAL(read_watched("in", &(spectator){.cancel_at = call}, &set), WM_ECANCELED);
        CHECK(!set);
    }
}

/* ---- Memory ---- */

static wm_status read_and_free(wm_context *context, void *path) {
    wm_sequences *set = NULL;
    const wm_status status = wm_sequences_read(context, path, &set);
    wm_sequences_free(set);
    return status;
}

static void failed_allocations_leak_nothing(void) {
    const blob text =
        joined(joined(BLOB(">"), repeated('n', 70000)), joined(BLOB("\n"), random_fasta(3, 20, 9000)));
    const blob files[] = {text, gzipped(text), zstd_frame(text), BLOB("\xff\xfe@\0\n\0+\0")};
    for (int i = 0; i < COUNT_OF(files); i++) {
        put_file("in", files[i]);
        fail_each_allocation(ctx, read_and_free, "in");
    }
}

static void a_set_beyond_the_budget_is_spilled(void) {
    const blob texts[] = {random_fasta(4, 20000, 700),
                          joined(random_fasta(5, 3, 4000000), random_fasta(6, 90000, 2))};
    for (int i = 0; i < COUNT_OF(texts); i++) {
        wm_sequences *set = NULL;
        CHECK_OK(ctx, read_blob(ctx, texts[i], &set));
        const int64_t held = wm_memory_used(ctx);
        CHECK(held <= (int64_t)texts[i].size + 16 * wm_sequences_count(set)); /* no spare room is kept */
        const blob expected = listing(set);
        wm_sequences_free(set);
        CHECK_OK(ctx, wm_context_set_memory(ctx, i ? 512 << 10 : held));
        CHECK_OK(ctx, wm_sequences_read(ctx, "in", &set));
        CHECK(wm_memory_used(ctx) < 1024);
        check_listing(__LINE__, &set, expected);
        CHECK_OK(ctx, wm_context_set_memory(ctx, 0));
    }
}

static void failures_to_spill_leak_nothing(void) {
    put_file("in", random_fasta(7, 1000, 700));
    CHECK_OK(ctx, wm_context_set_memory(ctx, 400 << 10));
    fail_each_allocation(ctx, read_and_free, "in");
    CHECK_EQUAL(setenv("TMPDIR", "absent", 1), 0);
    CHECK_FAILS(ctx, read_and_free(ctx, "in"), WM_EIO, "set TMPDIR");
    CHECK_EQUAL(unsetenv("TMPDIR"), 0);
    CHECK_OK(ctx, wm_context_set_memory(ctx, 0));
}

int main(void) {
    ctx = enter_test();
    RUN(streams_may_have_several_parts);
    RUN(streams_may_span_many_windows);
    RUN(long_windows_are_charged_to_the_budget);
    RUN(every_truncation_is_noticed);
    RUN(no_flipped_bit_changes_the_sequences);
    RUN(damage_is_not_blamed_on_the_text);
    RUN(nothing_may_follow_a_stream);
    RUN(utf16_reads_as_utf8);
    RUN(foreign_files_are_named);
    RUN(a_pipe_reads_by_its_descriptor);
    RUN(a_fifo_is_awaited_but_not_past_a_cancellation);
    RUN(reading_reports_progress);
    RUN(failed_allocations_leak_nothing);
    RUN(a_set_beyond_the_budget_is_spilled);
    RUN(failures_to_spill_leak_nothing);
    leave_test(ctx);
}
