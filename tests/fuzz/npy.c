/* The reader of .npy files. What it accepts must come back the same through the writer. */
#include "formats/npy.h"
#include "fuzz/fuzz.h"

const fuzz_seed fuzz_seeds[] = {
    SEED(WM_NPY_MAGIC "\1\0\66\0{'descr':'<u2','fortran_order':False,'shape':(2,1,2)}\nabcdefgh"),
    SEED(WM_NPY_MAGIC
         "\2\0\67\0\0\0{\"shape\":(2L,2L),\"fortran_order\":True,\"descr\":\">f2\",} \nabcdefgh"),
    SEED(WM_NPY_MAGIC "\3\0\63\0\0\0{'descr':'int64','fortran_order':False,'shape':()}\nabcdefgh"),
    SEED(WM_NPY_MAGIC "\1\0\105\0{'descr':'?','fortran_order':True,'shape':(0,999999999999999999,9,)}\n"),
    SEED(WM_NPY_MAGIC "\1\0\76\0{'descr':[('a','<c8')],'fortran_order':False,'shape':(1,),}  \nabcdefgh"),
};
const int fuzz_seed_count = COUNT_OF(fuzz_seeds);

static void check_same(wm_context *ctx, const wm_array *a, const wm_array *b) {
    CHECK(a->axes == b->axes && a->type.kind == b->type.kind && a->type.bits == b->type.bits);
    size_t bytes = a->type.bits / 8;
    for (int axis = 0; axis < a->axes; axis++) {
        CHECK_EQUAL(a->shape[axis], b->shape[axis]);
        bytes *= (size_t)a->shape[axis];
    }
    wm_array *packed = NULL;
    CHECK_OK(ctx, wm_array_create(ctx, a->device, a->type, a->axes, a->shape, &packed));
    CHECK_OK(ctx, wm_array_copy(ctx, a, packed));
    CHECK(bytes == 0 || memcmp(packed->data, b->data, bytes) == 0);
    wm_array_free(packed);
}

static void check_round_trip(wm_context *ctx, const wm_array *array) {
    fuzz_case saved = fuzz_begin("", 0);
    wm_npy *again = NULL;
    CHECK_OK(ctx, wm_npy_save(ctx, array, saved.path));
    CHECK_OK(saved.ctx, wm_npy_read(saved.ctx, saved.path, &again));
    check_same(ctx, array, wm_npy_array(again));
    wm_npy_free(again);
    fuzz_end(&saved, WM_OK);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fuzz_case input = fuzz_begin(data, size);
    wm_npy *npy = NULL;
    const wm_status status = wm_npy_read(input.ctx, input.path, &npy);
    CHECK((status == WM_OK) == (npy != NULL));
    CHECK_OK(input.ctx, wm_context_set_memory(input.ctx, 0));
    if (npy) check_round_trip(input.ctx, wm_npy_array(npy));
    wm_npy_free(npy);
    fuzz_end(&input, status);
    return 0;
}
