/* The framing of gzip and zstd. An input is a recipe: a byte that chooses the format and what to cut from the
 * end, and three for each member or frame. Their edges fall anywhere in the reader's windows. */
#include "formats/sealed.h"
#include "fuzz/fuzz.h"

const fuzz_seed fuzz_seeds[] = {
    SEED("\0\0\10\0\1\7\0\0\0\0\1\0\0"), SEED("\0\0\350\377\1\3\0\1\0\0"), SEED("\6\0\10\0"),
    SEED("\1\1\4\0\0\10\0\2\0\1"),       SEED("\1\0\365\377\1\0\0\0\5\0"), SEED("\7\2\10\0\0\1\0"),
};
const int fuzz_seed_count = COUNT_OF(fuzz_seeds);

enum { MOST_PARTS = 5, CAPACITY = MOST_PARTS * (UINT16_MAX + 64) };

typedef struct stream {
    uint8_t packed[CAPACITY], plain[CAPACITY];
    size_t packed_size, plain_size;
} stream;

static void put(stream *s, const void *bytes, size_t size) {
    memcpy(s->packed + s->packed_size, bytes, size);
    s->packed_size += size;
}

static void put_number(stream *s, size_t number, size_t size) { put(s, &number, size); }

static const uint8_t *add_plain(stream *s, size_t size) {
    const uint8_t *start = memset(s->plain + s->plain_size, (int)('A' + s->packed_size % 26), size);
    s->plain_size += size;
    return start;
}

/* Gives whether the stream may end here, which BGZF may only after an empty block. */
static bool add_member(stream *s, bool bgzf, size_t size) {
    const uint8_t *plain = add_plain(s, size);
    put(s, bgzf ? "\37\213\10\4\0\0\0\0\0\3\6\0BC\2\0\0\0" : "\37\213\10\0\0\0\0\0\0\3", bgzf ? 18 : 10);
    put_number(s, 1 | size << 8 | ~size << 24, 5); /* a last block that is stored */
    put(s, plain, size);
    put_number(s, wm_checksum(0, plain, (int64_t)size) | size << 32, 8);
    return !bgzf || size == 0;
}

static bool add_frame(stream *s, int kind, size_t size) {
    enum { RAW, SKIPPABLE, REPEATED };
    if (kind == SKIPPABLE) {
        put_number(s, 0x184d2a5f | size << 32, 8);
        put(s, s->plain, size);
        return true;
    }
    put(s, "\50\265\57\375\0\60", 6); /* with a window of 64 KiB */
    put_number(s, size << 3 | (size_t)kind | 1, 3);
    put(s, add_plain(s, size), kind == RAW ? size : 1);
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static stream s;
    static uint8_t read[CAPACITY];
    if (size < 4 || size > 1 + 3 * MOST_PARTS) return 0;
    s.packed_size = s.plain_size = 0;
    bool whole = false;
    for (const uint8_t *at = data + 1; at + 3 <= data + size; at += 3) {
        const size_t bytes = at[1] | (size_t)at[2] << 8;
        whole = data[0] & 1 ? add_frame(&s, at[0] % 3, bytes) : add_member(&s, at[0] & 1, bytes);
    }
    const size_t cut = data[0] >> 1 & 3; /* less than any part's size */
    fuzz_case input = fuzz_begin(s.packed, s.packed_size - cut);
    wm_source *source = NULL;
    int64_t count = 0;
    CHECK_OK(input.ctx, wm_source_open(input.ctx, input.path, &source));
    const wm_status status = wm_source_read(source, read, CAPACITY, &count);
    if (whole && cut == 0)
        CHECK(status == WM_OK && (size_t)count == s.plain_size && memcmp(read, s.plain, s.plain_size) == 0);
    else
        CHECK_FAILS(input.ctx, status, WM_EFORMAT, "is truncated");
    wm_source_free(source);
    fuzz_end(&input, status);
    return 0;
}
