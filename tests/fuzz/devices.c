/* The reader of lists of devices. One that is refused leaves the context as it was. */
#include "fuzz/fuzz.h"
#include "runtime/context.h"

#define EIGHT "cuda:1,cuda:1,cuda:1,cuda:1,cuda:1,cuda:1,cuda:1,cuda:1,"

const fuzz_seed fuzz_seeds[] = {
    SEED("auto"),
    SEED(" cpu "),
    SEED("cuda:999999, cuda,cpu"),
    SEED(EIGHT EIGHT EIGHT EIGHT EIGHT EIGHT EIGHT EIGHT "cpu"),
};
const int fuzz_seed_count = COUNT_OF(fuzz_seeds);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static wm_context *ctx; /* it remembers the cards, which are slow to examine */
    if (!ctx) ctx = test_context();
    char *list = strndup((const char *)data, size);
    CHECK(list);
    CHECK_OK(ctx, wm_context_set_devices(ctx, "cpu"));
    const wm_status status = wm_context_set_devices(ctx, list);
    if (status == WM_OK) {
        CHECK((ctx->named.count == 0) == (strcmp(list, "auto") == 0));
    } else {
        CHECK((status == WM_EINVAL || status == WM_EDEVICE) && *wm_context_error(ctx));
        CHECK(ctx->named.count == 1 && ctx->named.devices[0].kind == WM_CPU);
    }
    free(list);
    return 0;
}
