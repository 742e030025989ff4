/* The reader of spatial trees. A tree that opens must be fit to join. */
#include "promises/stored/tree.h"
#include "fuzz/fuzz.h"
#include "spatial/tree/file.h"

#define HEADER(kind, rows, entries, members, paths, vertices)                                                \
    WM_TREE_MAGIC INT32("\1") INT32(kind) INT64(rows) INT64(entries) INT64(members) INT64(paths)             \
        INT64(vertices) INT64("\0")

const fuzz_seed fuzz_seeds[] = {
    SEED(TREE_VERSION_1),
    SEED(HEADER("\0", "\3", "\2", "\0", "\0", "\0") R0 R1 R0 R1 R2 R3 R2 R3 INT32("\2") INT32("\0") "SUM."),
    SEED(HEADER("\1", "\2", "\2", "\0", "\0", "\0") R0 R1 R2 R3 INT32("\0") INT32("\1") "SUM."),
    SEED(HEADER("\6", "\1", "\1", "\1", "\2", "\3") R0 R0 R2 R2 R0 R0 R2 R0 R0 R2 INT32("\0") INT32("\0")
             INT32("\2") INT32("\0") INT32("\3") INT32("\3") "SUM."),
};
const int fuzz_seed_count = COUNT_OF(fuzz_seeds);

static wm_status open_and_join(const fuzz_case *input) {
    wm_rtree *tree = NULL;
    wm_joined *joined = NULL;
    CHECK_OK(input->ctx, wm_context_set_devices(input->ctx, "cpu"));
    const wm_status status = wm_rtree_read(input->ctx, input->path, &tree);
    CHECK(status == WM_OK ? tree != NULL : status == WM_EFORMAT && !tree);
    if (tree && tree->plan.rows <= UINT16_MAX) {
        CHECK_OK(input->ctx, wm_join(input->ctx, NULL, tree, NULL, &joined));
        CHECK(joined->count >= tree->plan.entries); /* each meets itself */
    }
    wm_joined_free(joined);
    wm_rtree_free(tree);
    return status;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fuzz_sealed(WM_TREE_MAGIC, data, size, open_and_join);
    return 0;
}
