/* The reader of lists of pairs. */
#include "fuzz/fuzz.h"

enum { QUERIES = 50, TARGETS = 2000 };

const fuzz_seed fuzz_seeds[] = {
    SEED("0 1\n2\t3\n# a comment\n49,1999"),
    SEED("\357\273\277sep=;\r\n\"query\";\"target\"\r\n1.0;1.250e+02\r\n"),
    SEED("\377\376\60\0 \0\67\0\n\0"),
};
const int fuzz_seed_count = COUNT_OF(fuzz_seeds);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fuzz_case input = fuzz_begin(data, size);
    wm_array *list = NULL;
    const wm_status status = wm_pair_list_read(input.ctx, input.path, QUERIES, TARGETS, &list);
    CHECK((status == WM_OK) == (list != NULL));
    for (int64_t i = 0; list && i < list->shape[0]; i++) {
        const int32_t *pair = (const int32_t *)list->data + 2 * i;
        CHECK(pair[0] >= 0 && pair[0] < QUERIES && pair[1] >= 0 && pair[1] < TARGETS);
    }
    wm_array_free(list);
    fuzz_end(&input, status);
    return 0;
}
