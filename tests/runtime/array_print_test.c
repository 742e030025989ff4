/* Arrays as text. Each is printed from the host and from a card. */
#include <float.h>

#include <warpmatch/array.h>

#include "runtime/support.h"

enum { TEXT_SIZE = 1000, MOST_ITEMS = 2000 };

#define TYPE(kind, bits) ((wm_type){kind, bits, 1})

static void check_printed(wm_array array, const char *expected) {
    wm_context *ctx = test_context();
    wm_array *on_card = NULL;
    CHECK_OK(ctx, wm_array_create(ctx, CARD(0), array.type, array.axes, array.shape, &on_card));
    CHECK_OK(ctx, wm_array_copy(ctx, &array, on_card));
    for (int i = 0; i < 2; i++) {
        char text[TEXT_SIZE];
        int64_t length = 0;
        CHECK_OK(ctx, wm_array_print(ctx, i ? on_card : &array, text, sizeof text, &length));
        CHECK_TEXT(text, expected);
        CHECK_EQUAL(length, strlen(expected));
    }
    wm_array_free(on_card);
    wm_context_free(ctx);
}

static void check_row(wm_type type, int64_t count, void *items, const char *expected) {
    check_printed((wm_array){items, HOST, 1, type, &count, NULL, 0}, expected);
}

/* The numbers from 0 up. The expected texts are NumPy's. */
static void check_counting(int32_t axes, int64_t *shape, int64_t *strides, const char *expected) {
    int16_t items[MOST_ITEMS];
    for (int i = 0; i < MOST_ITEMS; i++) items[i] = (int16_t)i;
    check_printed((wm_array){items, HOST, axes, TYPE(WM_INT, 16), shape, strides, 0}, expected);
}

static void axes_nest_and_columns_line_up(void) {
    check_counting(0, NULL, NULL, "0");
    check_counting(2, (int64_t[]){3, 0}, NULL, "[]");
    check_counting(3, (int64_t[]){1, 1, 1}, NULL, "[[[0]]]");
    check_counting(2, (int64_t[]){2, 3}, (int64_t[]){1, 5}, "[[ 0  5 10]\n [ 1  6 11]]");
    check_counting(3, (int64_t[]){2, 2, 2}, NULL, "[[[0 1]\n  [2 3]]\n\n [[4 5]\n  [6 7]]]");
    check_counting(1, (int64_t[]){26}, NULL,
                   "[ 0  1  2  3  4  5  6  7  8  9 10 11 12 13 14 15 16 17 18 19 20 21 22 23\n 24 25]");
}

static void a_large_array_shows_its_edges(void) {
    check_counting(1, (int64_t[]){1001}, NULL, "[   0    1    2 ...  998  999 1000]");
    check_counting(2, (int64_t[]){2, 1000}, NULL,
                   "[[   0    1    2 ...  997  998  999]\n [1000 1001 1002 ... 1997 1998 1999]]");
    check_counting(
        2, (int64_t[]){1000, 2}, NULL,
        "[[   0    1]\n [   2    3]\n [   4    5]\n ...\n [1994 1995]\n [1996 1997]\n [1998 1999]]");
}

static void integers_print_to_their_limits(void) {
    check_row(TYPE(WM_BOOL, 8), 3, (uint8_t[]){1, 0, 2}, "[ True False  True]");
    check_row(TYPE(WM_INT, 8), 2, (int8_t[]){INT8_MIN, INT8_MAX}, "[-128  127]");
    check_row(TYPE(WM_UINT, 16), 1, (uint16_t[]){UINT16_MAX}, "[65535]");
    check_row(TYPE(WM_INT, 32), 1, (int32_t[]){INT32_MIN}, "[-2147483648]");
    check_row(TYPE(WM_INT, 64), 1, (int64_t[]){INT64_MIN}, "[-9223372036854775808]");
    check_row(TYPE(WM_UINT, 64), 1, (uint64_t[]){UINT64_MAX}, "[18446744073709551615]");
}

static void floats_print_with_few_digits(void) {
    check_row(TYPE(WM_FLOAT, 64), 5, (double[]){0, -0.0, INFINITY, -INFINITY, -NAN},
              "[ 0.0 -0.0  inf -inf  nan]");
    check_row(TYPE(WM_FLOAT, 64), 4, (double[]){1e-4, 1e-5, 12.5, 1200}, "[0.0001  1e-05   12.5 1200.0]");
    check_row(TYPE(WM_FLOAT, 64), 2, (double[]){1e15, 1e16}, "[1000000000000000.0              1e+16]");
    check_row(TYPE(WM_FLOAT, 64), 1, (double[]){0.1 + 0.2}, "[0.30000000000000004]");
    check_row(TYPE(WM_FLOAT, 64), 1, (double[]){-DBL_MAX}, "[-1.7976931348623157e+308]");
    check_row(TYPE(WM_FLOAT, 64), 1, (double[]){DBL_TRUE_MIN}, "[5e-324]");
    check_row(TYPE(WM_FLOAT, 32), 2, (float[]){0.1F, FLT_TRUE_MIN}, "[  0.1 1e-45]");
    check_row(TYPE(WM_FLOAT, 32), 1, (float[]){FLT_MAX}, "[3.4028235e+38]");
    check_row(TYPE(WM_FLOAT, 16), 4, (uint16_t[]){0x2e66, 0x7bff, 0x0001, 0xfc00},
              "[    0.1 65500.0   6e-08    -inf]");
    check_row(TYPE(WM_BFLOAT, 16), 3, (uint16_t[]){0x4049, 0xbf80, 0x7fc0}, "[3.14 -1.0  nan]");
}

static void floats_read_back_exactly(void) {
    wm_context *ctx = test_context();
    uint64_t seed = 1;
    for (int round = 0; round < 2000; round++) {
        const double fraction = (double)random_between(&seed, 1, round % 2 ? INT64_MAX : 8);
        double wide = ldexp(fraction, (int)random_between(&seed, -1100, 950));
        float narrow = ldexpf((float)fraction, (int)random_between(&seed, -160, 60));
        char text[TEXT_SIZE];
        wm_array array = {&wide, HOST, 0, TYPE(WM_FLOAT, 64), NULL, NULL, 0};
        CHECK_OK(ctx, wm_array_print(ctx, &array, text, sizeof text, NULL));
        if (strtod(text, NULL) != wide) FAIL("%a is not %s", wide, text);
        array = (wm_array){&narrow, HOST, 0, TYPE(WM_FLOAT, 32), NULL, NULL, 0};
        CHECK_OK(ctx, wm_array_print(ctx, &array, text, sizeof text, NULL));
        if (strtof(text, NULL) != narrow) FAIL("%a is not %s", narrow, text);
    }
    wm_context_free(ctx);
}

static void a_short_buffer_gets_the_start(void) {
    wm_context *ctx = test_context();
    const wm_array array = {(int8_t[]){7},          HOST,           1, TYPE(WM_INT, 8),
                            (int64_t[]){INT64_MAX}, (int64_t[]){0}, 0};
    char text[] = "unchanged";
    int64_t length = 0;
    CHECK_OK(ctx, wm_array_print(ctx, &array, NULL, 0, &length));
    CHECK_EQUAL(length, strlen("[7 7 7 ... 7 7 7]"));
    CHECK_OK(ctx, wm_array_print(ctx, &array, text, 5, NULL));
    CHECK(memcmp(text, "[7 7\0nged", sizeof text) == 0);
    CHECK_FAILS(ctx, wm_array_print(ctx, &array, NULL, 5, &length), WM_EINVAL, "buffer");
    CHECK_FAILS(ctx, wm_array_print(ctx, NULL, text, 5, &length), WM_EINVAL, "NULL");
    CHECK(length == 0 && text[0] == '\0');
    wm_context_free(ctx);
}

int main(void) {
    skip_without_card();
    RUN(axes_nest_and_columns_line_up);
    RUN(a_large_array_shows_its_edges);
    RUN(integers_print_to_their_limits);
    RUN(floats_print_with_few_digits);
    RUN(floats_read_back_exactly);
    RUN(a_short_buffer_gets_the_start);
    return 0;
}
