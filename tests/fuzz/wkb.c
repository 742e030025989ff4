/* The reader of well-known binary. An input is one row, and it is read between a null and a copy of itself.
 */
#include <warpmatch/wkb.h>

#include "fuzz/fuzz.h"
#include "runtime/memory.h"

#define LITTLE(n) n "\0\0\0"
#define SHAPE(type) "\1" LITTLE(type)
#define ONE "\0\0\0\0\0\0\360\77"
#define TWO "\0\0\0\0\0\0\0\100"
#define NOT_A_NUMBER "\0\0\0\0\0\0\370\177"
#define PATH LITTLE("\3") ONE ONE TWO ONE TWO TWO
#define POLYGON SHAPE("\3") LITTLE("\2") PATH PATH

const fuzz_seed fuzz_seeds[] = {
    SEED("\0\240\0\0\1\0\0\20\346" ONE TWO ONE), /* big-endian, with Z and an SRID */
    SEED(SHAPE("\4") LITTLE("\2") SHAPE("\1") NOT_A_NUMBER NOT_A_NUMBER "\1\271\13\0\0" ONE TWO ONE TWO),
    SEED(SHAPE("\5") LITTLE("\2") SHAPE("\2") LITTLE("\0") SHAPE("\2") PATH),
    SEED(POLYGON),
    SEED(SHAPE("\6") LITTLE("\2") POLYGON POLYGON),
    SEED(SHAPE("\7") LITTLE("\2") SHAPE("\7") LITTLE("\2") SHAPE("\1") ONE TWO POLYGON SHAPE("\2") PATH),
};
const int fuzz_seed_count = COUNT_OF(fuzz_seeds);

enum { ROWS = 3 };

/* The tree checks the offsets and dimensions. */
static void check_layer(wm_context *ctx, const wm_shapes *shapes) {
    wm_rtree *tree = NULL;
    CHECK_OK(ctx, wm_rtree_create(ctx, shapes, NULL, NULL, &tree));
    const wm_rtree_info *info = wm_rtree_describe(tree);
    CHECK_EQUAL(info->rows, ROWS);
    CHECK(info->levels == 0 || info->counts[0] == 2);
    wm_rtree_free(tree);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fuzz_case input = fuzz_begin(data, size);
    const int64_t offsets[ROWS + 1] = {0, 0, (int64_t)size, 2 * (int64_t)size};
    uint8_t *bytes = malloc(2 * size + !size);
    CHECK(bytes);
    for (size_t i = 0; i < 2 * size; i++) bytes[i] = data[i % size];

    wm_shapes *shapes = NULL;
    CHECK_EQUAL(wm_wkb_parse(input.ctx, bytes, offsets[ROWS] - 1, offsets, ROWS, &shapes), WM_EINVAL);
    wm_status status = WM_ENOMEM;
    for (int successes = 0; status == WM_ENOMEM && successes < 100; successes++) {
        wm_memory_fail_after(input.ctx, successes);
        status = wm_wkb_parse(input.ctx, bytes, offsets[ROWS], offsets, ROWS, &shapes);
    }
    wm_memory_fail_after(input.ctx, -1);
    CHECK(status == (shapes ? WM_OK : WM_EFORMAT));
    if (shapes) check_layer(input.ctx, shapes);
    wm_wkb_free(shapes);
    free(bytes);
    fuzz_end(&input, status);
    return 0;
}
