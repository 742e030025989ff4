#include "fuzz/files.h"

#include <fcntl.h>
#include <ftw.h>
#include <unistd.h>

static char folder[] = "/tmp/warpmatch-fuzz-XXXXXX";

static int remove_entry(const char *path, const struct stat *about, int kind, struct FTW *walk) {
    (void)about, (void)kind, (void)walk;
    return remove(path);
}

static void remove_folder(void) { CHECK(nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS) == 0); }

void fuzz_enter_folder(void) { CHECK(mkdtemp(folder) && chdir(folder) == 0 && atexit(remove_folder) == 0); }

/* Some file systems write a file out at once if it was emptied on opening. */
void fuzz_put(const char *path, const void *bytes, size_t size) {
    const int file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    CHECK(file >= 0 && write(file, bytes, size) == (ssize_t)size);
    CHECK(ftruncate(file, (off_t)size) == 0 && close(file) == 0);
}

void fuzz_get(const char *path, stored *out) {
    FILE *file = fopen(path, "rbe");
    CHECK(file);
    out->size = fread(out->bytes, 1, sizeof out->bytes, file);
    CHECK(feof(file) && fclose(file) == 0);
}

void fuzz_edit(stored *file, const uint8_t *edits, size_t size) {
    static const uint32_t extremes[] = {UINT32_MAX, INT32_MAX, 1U << 31, 1U << 30, 3U << 30, 256, 512, 65536};
    for (const uint8_t *edit = edits; edit + 4 <= edits + size; edit += 4) {
        uint8_t *place = file->bytes + (edit[0] | (size_t)edit[1] << 8) % (file->size / 4 - 1) * 4;
        uint32_t word = 0;
        memcpy(&word, place, sizeof word);
        const uint32_t choices[] = {edit[3], word + edit[3], word - edit[3], extremes[edit[3] % 8]};
        memcpy(place, &choices[edit[2] % 4], sizeof word);
    }
}

void fuzz_spoil_each_byte(const char *path, const stored *file, void (*check_refusal)(void)) {
    static stored spoiled;
    spoiled = *file;
    for (size_t at = 0; at < file->size; at++) {
        fuzz_put(path, file->bytes, at);
        check_refusal();
        spoiled.bytes[at] ^= (uint8_t)(1U << at % 7);
        fuzz_put(path, spoiled.bytes, file->size);
        check_refusal();
        spoiled.bytes[at] = file->bytes[at];
    }
}
