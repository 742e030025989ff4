/* The reader of shards. One that opens must merge, and alike from a file and from a copy of a stream. */
#include "fuzz/fuzz.h"
#include "shards/layout.h"

#define INT64(byte) byte "\0\0\0\0\0\0\0"
#define REAL(high_bytes) "\0\0\0\0\0\0" high_bytes
#define HEADER(count, max_hits)                                                                              \
    WM_SHARD_MAGIC "\1\0\0\0"                                                                                \
                   "search\0\0\0\0\0\0" INT64("\1") INT64(count) INT64(max_hits)                             \
                       REAL("\xe0\x3f") "\0\0\0\0SUM."
#define PIECE(key, role, size) INT64(key) INT64("\0") role "\0" size "\0SUM."
#define ENDING PIECE("\0", "\xfe", "\10") "--top\t1\n" PIECE("\0", "\xff", "\0")

const fuzz_seed fuzz_seeds[] = {
    SEED(HEADER("\1", "\1") ENDING),
    SEED(HEADER("\2", "\1") PIECE("\0", "\0", "\2") "a\n" ENDING),
    SEED(HEADER("\1", "\1") PIECE("\0", "\2", "\1") "a" PIECE("\0", "\2", "\1") "b" PIECE(
        "\0", "\1", "\1") "c" PIECE("\1", "\3", "\1") "d" PIECE("\2", "\4", "\1") "," ENDING),
    SEED(HEADER("\1", "\0") PIECE("\0", "\5", "\10") REAL("\xd0\x3f") PIECE("\0", "\6", "\1") "y" PIECE(
        "\0", "\7", "\1") "n" PIECE("\0", "\10", "\0") PIECE("\1", "\5", "\10") REAL("\xf0\x3f") ENDING),
};
const int fuzz_seed_count = COUNT_OF(fuzz_seeds);

/* Gives an input the right checksums, so that it reaches the checks on structure. */
static void seal(uint8_t *file, size_t size) {
    const size_t sum = sizeof(uint32_t);
    if (size < WM_SEALED_HEADER_SIZE) return;
    uint32_t checksum = wm_checksum(0, file, (int64_t)(WM_SEALED_HEADER_SIZE - sum));
    memcpy(file + WM_SEALED_HEADER_SIZE - sum, &checksum, sum);
    wm_piece_head head;
    for (size_t at = WM_SEALED_HEADER_SIZE; at + sizeof head <= size; at += head.size) {
        memcpy(&head, file + at, sizeof head);
        head.checksum = wm_checksum_head(checksum, &head);
        memcpy(file + at, &head, sizeof head);
        at += sizeof head;
        if (at + head.size <= size) checksum = wm_checksum(head.checksum, file + at, head.size);
    }
}

static wm_status merge(const uint8_t *bytes, size_t size) {
    fuzz_case input = fuzz_begin(bytes, size);
    const char *paths[] = {input.path};
    wm_merge *opened = NULL;
    wm_output *output = NULL;
    CHECK_OK(input.ctx, wm_context_set_devices(input.ctx, "cpu"));
    const wm_status status = wm_merge_open(input.ctx, paths, 1, &opened);
    CHECK(status == WM_OK ? opened != NULL : status == WM_EFORMAT && !opened);
    if (opened) {
        CHECK(*wm_merge_command(opened) && !wm_merge_has_fact(opened, "\t", ""));
        CHECK_OK(input.ctx, wm_output_open(input.ctx, "/dev/null", &output));
        CHECK_OK(input.ctx, wm_merge_write(input.ctx, opened, output));
    }
    wm_output_free(output);
    wm_merge_free(opened);
    fuzz_end(&input, status);
    return status;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    enum { FRAME = 9, MOST = 1 << 16, ONE_IN = 8 };
    static uint8_t file[FRAME + MOST] = {0x28, 0xb5, 0x2f, 0xfd, 0, (16 - 10) << 3};
    if (size > MOST) return 0;
    const uint32_t last_raw_block = (uint32_t)size << 3 | 1;
    memcpy(file + FRAME - 3, &last_raw_block, 3);
    memcpy(file + FRAME, data, size);
    file[FRAME] = (uint8_t)WM_SHARD_MAGIC[0]; /* or it might be compressed itself */
    seal(file + FRAME, size);
    const wm_status status = merge(file + FRAME, size);
    if (size % ONE_IN == 0) CHECK_EQUAL(merge(file, FRAME + size), status); /* as zstd, which takes a file */
    if (status == WM_OK) {
        file[FRAME + wm_checksum(0, data, (int64_t)size) % size] ^= 1;
        CHECK_EQUAL(merge(file + FRAME, size), WM_EFORMAT);
    }
    return 0;
}
