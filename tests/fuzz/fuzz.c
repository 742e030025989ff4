#include "fuzz/fuzz.h"

#include <sys/mman.h>
#include <unistd.h>

#include "formats/sealed.h"
#include "formats/sequences.h"
#include "runtime/memory.h"

fuzz_case fuzz_begin(const void *data, size_t size) {
    fuzz_case input = {.ctx = test_context(), .descriptor = memfd_create("input", 0)};
    CHECK(input.descriptor >= 0 && write(input.descriptor, data, size) == (ssize_t)size);
    snprintf(input.path, sizeof input.path, "/proc/self/fd/%d", input.descriptor);
    CHECK_OK(input.ctx, wm_context_set_memory(input.ctx, 32 << 20));
    return input;
}

void fuzz_end(fuzz_case *input, wm_status status) {
    const char *message = wm_context_error(input->ctx);
    if (status != WM_OK) {
        CHECK(status != WM_EIO && status != WM_EDEVICE && status != WM_ECANCELED && *message);
        for (const char *at = message; *at; at++)
            if (*at < ' ' || *at > '~') FAIL("a raw byte in: %s", message);
    }
    CHECK_EQUAL(wm_memory_used(input->ctx), 0);
    wm_context_free(input->ctx);
    close(input->descriptor);
}

static void check_set(const wm_sequences *set) {
    int64_t total = 0, longest = 0;
    for (int64_t i = 0; i < wm_sequences_count(set); i++) {
        CHECK(!strpbrk(wm_sequences_name(set, i), " \t\n\v\f\r"));
        CHECK(!strpbrk(wm_sequences_description(set, i), "\n\r"));
        const wm_seq seq = wm_sequences_at(set, i);
        CHECK(seq.length >= 0);
        for (int64_t k = 0; k < seq.length; k++)
            CHECK(seq.codes[k] < WM_LETTERS && set->letters_seen >> seq.codes[k] & 1);
        total += seq.length;
        longest = seq.length > longest ? seq.length : longest;
    }
    CHECK_EQUAL(wm_sequences_total_length(set), total);
    CHECK_EQUAL(set->longest, longest);
}

/* A part of an index is checked less than the whole, so it may open where that does not. */
static void check_part(const fuzz_case *input, const wm_sequences *whole) {
    wm_sequences *part = NULL;
    const wm_status status = wm_sequences_read_part(input->ctx, input->path, 1, 2, &part);
    CHECK(status == WM_OK || !whole);
    for (int64_t i = 0; part && i < wm_sequences_count(part); i++) {
        const wm_seq seq = wm_sequences_at(part, i);
        CHECK(!strpbrk(wm_sequences_name(part, i), " \t\n"));
        for (int64_t k = 0; k < seq.length; k++) CHECK(seq.codes[k] < WM_LETTERS);
        if (!whole) continue;
        const wm_seq same = wm_sequences_at(whole, wm_sequences_count(whole) - wm_sequences_count(part) + i);
        CHECK(seq.length == same.length &&
              (!seq.length || memcmp(seq.codes, same.codes, (size_t)seq.length) == 0));
    }
    wm_sequences_free(part);
}

wm_status fuzz_read_sequences(const fuzz_case *input) {
    wm_sequences *set = NULL;
    wm_status status = wm_sequences_read(input->ctx, input->path, &set);
    CHECK((status == WM_OK) == (set != NULL));
    check_part(input, set);
    if (set) {
        check_set(set);
        status = wm_sequences_check(input->ctx, set, WM_NUCLEOTIDE);
    }
    wm_sequences_free(set);
    return status;
}

static void seal(const char *magic, uint8_t *file, size_t size) {
    const size_t body = WM_SEALED_HEADER_SIZE, sum = sizeof(uint32_t);
    if (size < body + sum) return;
    memcpy(file, magic, WM_MAGIC_SIZE);
    const uint32_t of_header = wm_checksum(0, file, (int64_t)(body - sum));
    const uint32_t of_body = wm_checksum(0, file + body, (int64_t)(size - body - sum));
    memcpy(file + body - sum, &of_header, sum);
    memcpy(file + size - sum, &of_body, sum);
}

/* A sanitizer sees the bounds of a block in memory but not those of a mapping, so the file goes in as a zstd
 * frame of one raw block too, which is read into memory. */
void fuzz_sealed(const char *magic, const uint8_t *data, size_t size,
                 wm_status (*read_file)(const fuzz_case *)) {
    enum { FRAME = 9, MOST = 1 << 16 };
    static uint8_t file[FRAME + MOST] = {0x28, 0xb5, 0x2f, 0xfd, 0, (16 - 10) << 3};
    if (size > MOST) return;
    const uint32_t last_raw_block = (uint32_t)size << 3 | 1;
    memcpy(file + FRAME - 3, &last_raw_block, 3);
    memcpy(file + FRAME, data, size);
    seal(magic, file + FRAME, size);

    fuzz_case mapped = fuzz_begin(file + FRAME, size), loaded = fuzz_begin(file, FRAME + size);
    const wm_status status = read_file(&mapped), loaded_status = read_file(&loaded);
    CHECK((status == WM_OK) == (loaded_status == WM_OK));
    fuzz_end(&mapped, status);
    fuzz_end(&loaded, loaded_status);
}
