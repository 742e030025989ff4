/* Arrays as text. */
#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/array.h"
#include "runtime/error.h"

enum { MOST_ITEMS = 1000, EDGE_ITEMS = 3, LINE_WIDTH = 75 }; /* NumPy's */
enum { WORD_SIZE = 48, MOST_DIGITS = 17 };

/* ---- Items ---- */

/* A float of up to 32 bits without its sign. Infinity comes out as the power of two that rounding takes it
 * for. */
static double magnitude(wm_type type, uint64_t bits) {
    const int exponent_bits = type.kind == WM_FLOAT && type.bits == 16 ? 5 : 8;
    const int fraction_bits = type.bits - 1 - exponent_bits, bias = (1 << (exponent_bits - 1)) - 1;
    const uint64_t binade = bits >> fraction_bits ? (bits >> fraction_bits) - 1 : 0;
    return ldexp((double)(bits - (binade << fraction_bits)), (int)binade + 1 - bias - fraction_bits);
}

static uint64_t infinity_bits(wm_type type) {
    if (type.bits == 16) return type.kind == WM_BFLOAT ? 0x7f80 : 0x7c00;
    return type.bits == 32 ? 0x7f800000 : 0x7ff0000000000000;
}

static bool rounds_to(wm_type type, uint64_t bits, double value, double candidate) {
    if (candidate == value || type.bits == 64) return candidate == value;
    const double half_gap = fabs(magnitude(type, candidate < value ? bits - 1 : bits + 1) - value) / 2;
    return bits % 2 ? fabs(candidate - value) < half_gap : fabs(candidate - value) <= half_gap;
}

/* Gives the digits, without the locale's decimal point, and returns the power of ten of the first. */
static int shortest_digits(wm_type type, uint64_t bits, char *digits) {
    double value = 0;
    if (type.bits == 64)
        memcpy(&value, &bits, sizeof value);
    else
        value = magnitude(type, bits);
    char text[WORD_SIZE];
    for (int decimals = 0; decimals < MOST_DIGITS; decimals++) {
        snprintf(text, sizeof text, "%.*e", decimals, value);
        if (rounds_to(type, bits, value, strtod(text, NULL))) break;
    }
    const char *letter = text;
    for (; *letter != 'e'; letter++)
        if (isdigit((unsigned char)*letter)) *digits++ = *letter;
    *digits = '\0';
    return (int)strtol(letter + 1, NULL, 10);
}

/* Spelled as Python does. */
static void format_float(wm_type type, uint64_t bits, char word[WORD_SIZE]) {
    const uint64_t sign_bit = UINT64_C(1) << (type.bits - 1), size = bits & (sign_bit - 1);
    const char *sign = bits & sign_bit ? "-" : "";
    if (size >= infinity_bits(type)) {
        snprintf(word, WORD_SIZE, size == infinity_bits(type) ? "%sinf" : "%.0snan", sign);
        return;
    }
    static const char zeros[] = "000000000000000";
    char digits[MOST_DIGITS + 1] = "";
    const int power = shortest_digits(type, size, digits), count = (int)strlen(digits);
    if (power < -4 || power > 15)
        snprintf(word, WORD_SIZE, "%s%c%s%se%+03d", sign, digits[0], count > 1 ? "." : "", digits + 1, power);
    else if (power < 0)
        snprintf(word, WORD_SIZE, "%s0.%.*s%s", sign, -power - 1, zeros, digits);
    else if (count <= power + 1)
        snprintf(word, WORD_SIZE, "%s%s%.*s.0", sign, digits, power + 1 - count, zeros);
    else
        snprintf(word, WORD_SIZE, "%s%.*s.%s", sign, power + 1, digits, digits + power + 1);
}

static uint64_t item_bits(const wm_array *items, int64_t i) {
    switch (items->type.bits) {
    case 8: return ((const uint8_t *)items->data)[i];
    case 16: return ((const uint16_t *)items->data)[i];
    case 32: return ((const uint32_t *)items->data)[i];
    default: return ((const uint64_t *)items->data)[i];
    }
}

static int format_item(const wm_array *items, int64_t i, char word[WORD_SIZE]) {
    const uint64_t bits = item_bits(items, i), sign_bit = UINT64_C(1) << (items->type.bits - 1);
    switch (items->type.kind) {
    case WM_BOOL: snprintf(word, WORD_SIZE, "%s", bits ? "True" : "False"); break;
    case WM_UINT: snprintf(word, WORD_SIZE, "%" PRIu64, bits); break;
    case WM_INT: snprintf(word, WORD_SIZE, "%" PRId64, (int64_t)((bits ^ sign_bit) - sign_bit)); break;
    default: format_float(items->type, bits, word);
    }
    return (int)strlen(word);
}

/* ---- Which items appear ---- */

static bool is_cut(const wm_layout *layout, int axis) {
    return layout->items > MOST_ITEMS && layout->array.shape[axis] > 2 * EDGE_ITEMS;
}

static int64_t shown_length(const wm_layout *layout, int axis) {
    return is_cut(layout, axis) ? 2 * EDGE_ITEMS : layout->array.shape[axis];
}

/* Copies just those items to the host, through a view in which a cut axis becomes two: which end, and which
 * item there. Without axes of length 1 the view has at most 62, since its items number fewer than 2^63. */
static wm_status gather_shown(wm_context *ctx, const wm_layout *layout, wm_array **shown) {
    int64_t shape[WM_MAX_AXES], strides[WM_MAX_AXES];
    int axes = 0;
    for (int axis = 0; axis < layout->array.axes; axis++) {
        const int64_t length = layout->array.shape[axis], stride = layout->steps[axis] / layout->item_bytes;
        if (length == 1) continue;
        if (is_cut(layout, axis)) {
            shape[axes] = 2;
            strides[axes++] = (length - EDGE_ITEMS) * stride;
        }
        shape[axes] = is_cut(layout, axis) ? EDGE_ITEMS : length;
        strides[axes++] = stride;
    }
    const wm_array view = {layout->first, layout->array.device, axes, layout->array.type, shape, strides, 0};
    const wm_status status = wm_array_create(ctx, (wm_device){WM_CPU, 0}, view.type, axes, shape, shown);
    return status == WM_OK ? wm_array_copy(ctx, &view, *shown) : status;
}

/* ---- Text ---- */

typedef struct page {
    char *text;
    int64_t capacity, length;
    int column;
} page;

static void repeat(page *p, char letter, int times) {
    for (int i = 0; i < times; i++, p->length++) {
        if (p->length < p->capacity - 1) p->text[p->length] = letter;
        p->column = letter == '\n' ? 0 : p->column + 1;
    }
}

static void put(page *p, const char *word) {
    for (; *word; word++) repeat(p, *word, 1);
}

/* Parts two neighbours along `axis`. In a row, the second takes `width` columns. */
static void separate(page *p, int axes, int axis, int width) {
    const int inner = axes - 1 - axis;
    if (inner == 0 && p->column + 1 + width + axes <= LINE_WIDTH) {
        put(p, " ");
    } else {
        repeat(p, '\n', inner ? inner : 1);
        repeat(p, ' ', axis + 1);
    }
}

/* Moves `index` on to the next item, which exists, and writes what stands between the two. */
static void advance(page *p, const wm_layout *layout, int64_t *index, int width) {
    const int axes = layout->array.axes;
    int axis = axes - 1;
    while (++index[axis] == shown_length(layout, axis)) index[axis--] = 0;
    repeat(p, ']', axes - 1 - axis);
    if (is_cut(layout, axis) && index[axis] == EDGE_ITEMS) {
        separate(p, axes, axis, 3);
        put(p, "...");
    }
    separate(p, axes, axis, width);
    repeat(p, '[', axes - 1 - axis);
}

static void put_items(page *p, const wm_layout *layout, const wm_array *shown) {
    char word[WORD_SIZE];
    int64_t count = 1, index[WM_MAX_AXES] = {0};
    int width = 0;
    for (int axis = 0; axis < layout->array.axes; axis++) count *= shown_length(layout, axis);
    for (int64_t i = 0; i < count; i++) {
        const int length = format_item(shown, i, word);
        if (length > width) width = length;
    }
    repeat(p, '[', layout->array.axes);
    for (int64_t i = 0; i < count; i++) {
        if (i > 0) advance(p, layout, index, width);
        repeat(p, ' ', width - format_item(shown, i, word));
        put(p, word);
    }
    repeat(p, ']', layout->array.axes);
}

wm_status wm_array_print(wm_context *ctx, const wm_array *array, char *text, int64_t capacity,
                         int64_t *length) {
    if (length) *length = 0;
    if (capacity < 0 || (capacity > 0 && !text))
        return wm_fail(ctx, WM_EINVAL, "printing needs a buffer and its size, or a size of 0");
    page p = {.text = text, .capacity = capacity};
    wm_layout layout;
    wm_array *shown = NULL;
    wm_status status = wm_array_layout(ctx, array, &layout);
    if (status == WM_OK && layout.items > 0) status = gather_shown(ctx, &layout, &shown);
    if (status == WM_OK && shown) put_items(&p, &layout, shown);
    if (status == WM_OK && !shown) put(&p, "[]");
    wm_array_free(shown);
    if (capacity > 0) text[p.length < capacity ? p.length : capacity - 1] = '\0';
    if (length) *length = p.length;
    return status;
}
