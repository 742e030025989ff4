/* Runs a fuzzer on its seeds and on mutations of them, the same ones every time.
 *
 *     test_fuzz_NAME [ROUNDS]
 *     test_fuzz_NAME --seeds FOLDER     writes the seeds out, to start a corpus */
#include "fuzz/fuzz.h"

enum { CAPACITY = 4096 };

typedef struct input {
    uint8_t bytes[CAPACITY];
    int64_t size;
} input;

/* Replaces the `removed` bytes at `at` with `added` others, if the result fits. */
static void splice(input *in, int64_t at, int64_t removed, const void *bytes, int64_t added) {
    if (at + removed > in->size || in->size - removed + added > CAPACITY) return;
    memmove(in->bytes + at + added, in->bytes + at + removed, (size_t)(in->size - at - removed));
    memcpy(in->bytes + at, bytes, (size_t)added);
    in->size += added - removed;
}

static const fuzz_seed *any_seed(uint64_t *state) {
    return &fuzz_seeds[random_between(state, 0, fuzz_seed_count - 1)];
}

static void mutate(input *in, uint64_t *state) {
    static const char telling[] = "\0\1\t\n\r #*+,-09;>@AXa\x1a\x1b\x7f\x80\xd8\xef\xff";
    const int64_t at = random_between(state, 0, in->size);
    const char *special = telling + random_between(state, 0, sizeof telling - 2);
    const uint8_t flipped = (uint8_t)((at < in->size ? in->bytes[at] : 0) ^ 1 << random_between(state, 0, 7));
    const fuzz_seed *donor = any_seed(state);
    const int64_t from = random_between(state, 0, (int64_t)donor->size);
    switch (random_between(state, 0, 5)) {
    case 0: splice(in, at, 1, &flipped, 1); break;
    case 1: splice(in, at, 1, special, 1); break;
    case 2: splice(in, at, 0, special, 1); break;
    case 3: splice(in, at, random_between(state, 1, 8), "", 0); break;
    case 4:
        splice(in, at, 0, donor->bytes + from, random_between(state, 0, (int64_t)donor->size - from));
        break;
    default: in->size = at;
    }
}

static void write_seeds(const char *folder) {
    for (int i = 0; i < fuzz_seed_count; i++) {
        char path[4096];
        snprintf(path, sizeof path, "%s/seed-%d", folder, i);
        FILE *file = fopen(path, "wb");
        CHECK(file && fwrite(fuzz_seeds[i].bytes, 1, fuzz_seeds[i].size, file) == fuzz_seeds[i].size);
        CHECK(fclose(file) == 0);
    }
}

int main(int argc, char **argv) {
    if (argc == 3 && strcmp(argv[1], "--seeds") == 0) {
        write_seeds(argv[2]);
        return 0;
    }
    for (const fuzz_seed *seed = fuzz_seeds; seed < fuzz_seeds + fuzz_seed_count; seed++)
        LLVMFuzzerTestOneInput((const uint8_t *)seed->bytes, seed->size);
    uint64_t state = 1;
    for (long rounds = argc > 1 ? strtol(argv[1], NULL, 10) : 20000; rounds > 0; rounds--) {
        const fuzz_seed *seed = any_seed(&state);
        input in = {.size = 0};
        splice(&in, 0, 0, seed->bytes, (int64_t)seed->size);
        for (int64_t changes = random_between(&state, 1, 3); changes > 0; changes--) mutate(&in, &state);
        LLVMFuzzerTestOneInput(in.bytes, (size_t)in.size);
    }
}
