/* Mapping or loading a .npy file. */
#include <inttypes.h>
#include <sys/mman.h>

#include "formats/npy.h"
#include "formats/quote.h"
#include "formats/source.h"
#include "runtime/arithmetic.h"
#include "runtime/error.h"
#include "runtime/memory.h"
#include "runtime/progress.h"

enum { MAX_HEADER = 1 << 20 }; /* only structured arrays need more than two thousand bytes */

struct wm_npy {
    wm_array array;
    wm_npy_header header;
    int64_t strides[WM_MAX_AXES];
    char *loaded; /* the items, or NULL */
    void *mapped; /* the whole file, or NULL */
    int64_t mapped_size;
};

/* ---- The header ---- */

static wm_status check_magic(wm_source *source) {
    enum { SHOWN = 16 };
    const wm_status status = wm_source_fill(source, SHOWN);
    if (status != WM_OK) return status;
    const int64_t size = wm_min(wm_source_available(source), SHOWN);
    if (size == 0)
        return wm_fail(source->ctx, WM_EFORMAT, "%s: this is empty, not a .npy file", source->path);
    if (memcmp(source->next, WM_NPY_MAGIC, (size_t)wm_min(size, WM_NPY_MAGIC_SIZE)) == 0) return WM_OK;
    if (WM_SOURCE_HAS(source, "PK\3\4") || WM_SOURCE_HAS(source, "PK\5\6"))
        return wm_fail(
            source->ctx, WM_EFORMAT,
            "%s: this is a zip archive, such as .npz; take one array from it, as in 'unzip -p FILE "
            "arr_0.npy'",
            source->path);
    return wm_fail(source->ctx, WM_EFORMAT, "%s: this starts with %s, and is not a .npy file from numpy.save",
                   source->path, wm_quote(source->next, size).text);
}

static wm_status read_header_bytes(wm_source *source, void *out, int64_t wanted) {
    int64_t size = 0;
    const wm_status status = wm_source_read(source, out, wanted, &size);
    if (status != WM_OK || size == wanted) return status;
    return wm_fail(source->ctx, WM_EFORMAT, "%s: the .npy header is truncated after %" PRId64 " bytes",
                   source->path, wm_source_position(source));
}

static wm_status read_header_size(wm_source *source, uint32_t *size) {
    uint8_t start[WM_NPY_MAGIC_SIZE + 2];
    wm_status status = read_header_bytes(source, start, sizeof start);
    if (status != WM_OK) return status;
    const int major = start[WM_NPY_MAGIC_SIZE], minor = start[WM_NPY_MAGIC_SIZE + 1];
    if (major < 1 || major > 3 || minor != 0)
        return wm_fail(source->ctx, WM_EFORMAT,
                       "%s: this is .npy version %d.%d; 1.0, 2.0 and 3.0 can be read", source->path, major,
                       minor);
    *size = 0;
    status = read_header_bytes(source, size, major == 1 ? 2 : 4);
    if (status != WM_OK || *size <= MAX_HEADER) return status;
    return wm_fail(source->ctx, WM_ELIMIT, "%s: the .npy header has %" PRIu32 " bytes, and the limit is %d",
                   source->path, *size, MAX_HEADER);
}

static wm_status read_header(wm_source *source, wm_npy_header *header) {
    uint32_t size = 0;
    char *text = NULL;
    wm_status status = check_magic(source);
    if (status == WM_OK) status = read_header_size(source, &size);
    if (status == WM_OK) status = wm_alloc_zeroed(source->ctx, size + 1, 1, &text);
    if (status == WM_OK) status = read_header_bytes(source, text, size);
    if (status == WM_OK) status = wm_npy_parse(source->ctx, source->path, text, size, header);
    wm_free(text);
    return status;
}

/* Fills in the array but for its data, and gives the size of that. */
static wm_status describe(const wm_source *source, wm_npy *npy, int64_t *bytes) {
    wm_npy_header *h = &npy->header;
    npy->array = (wm_array){
        .device = {WM_CPU, 0}, .axes = h->axes, .type = h->type, .shape = h->shape, .strides = npy->strides};
    const int64_t item_bytes = h->type.bits / 8;
    int64_t stride = 1;
    *bytes = item_bytes;
    for (int i = 0; i < h->axes; i++) {
        const int axis = h->fortran_order ? i : h->axes - 1 - i;
        if (h->shape[axis] > INT64_MAX / item_bytes / stride)
            return wm_fail(source->ctx, WM_ELIMIT, "%s: the array's shape comes to 2^63 bytes or more",
                           source->path);
        npy->strides[axis] = stride;
        stride *= wm_max(h->shape[axis], 1);
        *bytes *= h->shape[axis];
    }
    return WM_OK;
}

/* ---- The items ---- */

static wm_status fail_short(const wm_source *source, int64_t present, int64_t bytes) {
    return wm_fail(source->ctx, WM_EFORMAT,
                   "%s: the array is truncated after %" PRId64 " of its %" PRId64
                   " bytes; copy or download the file again",
                   source->path, present, bytes);
}

static void swap_bytes(void *items, int64_t bytes, int bits) {
    uint16_t *halves = items;
    uint32_t *words = items;
    uint64_t *doubles = items;
    for (int64_t i = 0; bits == 16 && i < bytes / 2; i++) halves[i] = __builtin_bswap16(halves[i]);
    for (int64_t i = 0; bits == 32 && i < bytes / 4; i++) words[i] = __builtin_bswap32(words[i]);
    for (int64_t i = 0; bits == 64 && i < bytes / 8; i++) doubles[i] = __builtin_bswap64(doubles[i]);
}

static wm_status load_items(wm_source *source, wm_npy *npy, int64_t bytes) {
    int64_t size = 0;
    const wm_status status = wm_source_load(source, bytes, &npy->loaded, &size);
    if (status != WM_OK) return status;
    if (size < bytes) return fail_short(source, size, bytes);
    if (npy->header.big_endian) swap_bytes(npy->loaded, bytes, npy->array.type.bits);
    npy->array.data = npy->loaded;
    return WM_OK;
}

static wm_status read_items(wm_source *source, wm_npy *npy, int64_t bytes) {
    const int64_t start = wm_source_position(source), file_size = wm_source_plain_size(source);
    if (file_size >= 0 && file_size - start < bytes) return fail_short(source, file_size - start, bytes);

    const bool usable_as_stored = !npy->header.big_endian && start % (npy->array.type.bits / 8) == 0;
    if (usable_as_stored) npy->mapped = wm_source_map(source, &npy->mapped_size);
    if (!npy->mapped) return load_items(source, npy, bytes);
    npy->array.data = (char *)npy->mapped + start;
    return wm_source_seek(source, start + bytes);
}

/* Reading to the end also has a decompressor check its sum. */
static wm_status read_end(wm_source *source) {
    wm_status status = wm_source_fill(source, 1);
    if (status != WM_OK || wm_source_available(source) == 0) return status;
    status = wm_source_probe(source);
    if (status == WM_OK) wm_warn(source->ctx, "%s: what follows the first array is ignored", source->path);
    return status;
}

/* ---- The interface ---- */

wm_status wm_npy_take(wm_source *source, wm_npy **out) {
    int64_t bytes = 0;
    wm_status status = wm_alloc_zeroed(source->ctx, 1, sizeof **out, out);
    if (status == WM_OK) status = read_header(source, &(*out)->header);
    if (status == WM_OK) status = describe(source, *out, &bytes);
    if (status == WM_OK) status = read_items(source, *out, bytes);
    return status == WM_OK ? read_end(source) : status;
}

wm_status wm_npy_read(wm_context *ctx, const char *path, wm_npy **out) {
    *out = NULL;
    if (!path || !*path) return wm_fail(ctx, WM_EINVAL, "the name of the .npy file is empty");
    wm_source *source = NULL;
    wm_npy *npy = NULL;
    wm_progress_begin(ctx, "reading", (double)wm_source_size(path));
    wm_status status = wm_source_open(ctx, path, &source);
    if (status == WM_OK) status = wm_npy_take(source, &npy);
    wm_source_free(source);
    status = wm_progress_end(ctx, status);
    if (status == WM_OK)
        *out = npy;
    else
        wm_npy_free(npy);
    return status;
}

void wm_npy_free(wm_npy *npy) {
    if (!npy) return;
    if (npy->mapped) munmap(npy->mapped, (size_t)npy->mapped_size);
    wm_free(npy->loaded);
    wm_free(npy);
}

const wm_array *wm_npy_array(const wm_npy *npy) { return &npy->array; }
