/* Holds each operation of one instruction set to its scalar definition. */
#include "simd/main.h"
#include "simd/reals.h"
#include "simd/simd.h"
#include "support/check.h"

enum { ROUNDS = 2000, UNTOUCHED = 0x5a };

/* Often an end of the range or near zero, so that ties and wrapping sums are common. */
static int64_t random_lane(uint64_t *seed, int64_t low, int64_t high) {
    switch (random_between(seed, 0, 4)) {
    case 0: return low + random_between(seed, 0, 1);
    case 1: return high - random_between(seed, 0, 1);
    case 2: return random_between(seed, low < 0 ? -1 : 0, 1);
    default: return random_between(seed, low, high);
    }
}

#define FILL(array, type, low, high)                                                                         \
    for (int i = 0; i < COUNT_OF(array); i++) (array)[i] = (type)random_lane(seed, low, high)

/* Lane i of `vector` is `expected`. The store is unaligned, and must leave its neighbours alone. */
#define CHECK_STORE(store, type, lanes, vector, expected)                                                    \
    do {                                                                                                     \
        type out[(lanes) + 2] = {UNTOUCHED};                                                                 \
        out[(lanes) + 1] = UNTOUCHED;                                                                        \
        store(out + 1, vector);                                                                              \
        for (int i = 0; i < (lanes); i++)                                                                    \
            if (out[i + 1] != (type)(expected)) FAIL("lane %d of %s is not %s", i, #vector, #expected);      \
        CHECK(out[0] == UNTOUCHED && out[(lanes) + 1] == UNTOUCHED);                                         \
    } while (0)

#define CHECK_U8(vector, expected) CHECK_STORE(vu8_store, uint8_t, VU8_LANES, vector, expected)
#define CHECK_I16(vector, expected) CHECK_STORE(vi16_store, int16_t, VI16_LANES, vector, expected)
#define CHECK_I32(vector, expected) CHECK_STORE(vi32_store, int32_t, VI32_LANES, vector, expected)
#define CHECK_I64(vector, expected) CHECK_STORE(vi64_store, int64_t, VI64_LANES, vector, expected)

static void check_u8(uint64_t *seed) {
    uint8_t a[VU8_LANES], b[VU8_LANES], index[VU8_LANES], table[32];
    FILL(a, uint8_t, 0, UINT8_MAX);
    FILL(b, uint8_t, 0, UINT8_MAX);
    FILL(index, uint8_t, 0, 31);
    FILL(table, uint8_t, 0, UINT8_MAX);
    const vu8 x = vu8_load(a), y = vu8_load(b);
    CHECK_U8(x, a[i]);
    CHECK_U8(vu8_splat(a[0]), a[0]);
    CHECK_U8(vu8_add(x, y), a[i] + b[i]);
    CHECK_U8(vu8_sub(x, y), a[i] - b[i]);
    CHECK_U8(vu8_max(x, y), a[i] > b[i] ? a[i] : b[i]);
    CHECK_U8(vu8_select(vu8_equal(x, y), vu8_load(index), y), a[i] == b[i] ? index[i] : b[i]);
    CHECK_U8(vu8_lookup(vu8_table_load(table), vu8_load(index)), table[index[i]]);
    for (int half = 0; half < 2; half++)
        CHECK_U8(vu8_interleave(x, y, half), (i % 2 ? b : a)[i / 16 * 16 + half * 8 + i % 16 / 2]);
    const int64_t count = random_between(seed, 0, VU8_LANES);
    CHECK_U8(vu8_select(vu8_first(count), x, y), i < count ? a[i] : b[i]);
    for (int n = 1; n < VU8_LANES; n *= 2) CHECK_U8(vu8_slide(x, n, y), i < n ? b[i] : a[i - n]);
}

static void check_i16(uint64_t *seed) {
    int16_t a[VI16_LANES], b[VI16_LANES];
    FILL(a, int16_t, INT16_MIN, INT16_MAX);
    FILL(b, int16_t, INT16_MIN, INT16_MAX);
    const vi16 x = vi16_load(a), y = vi16_load(b);
    CHECK_I16(x, a[i]);
    CHECK_I16(vi16_splat(a[0]), a[0]);
    CHECK_I16(vi16_add(x, y), a[i] + b[i]);
    CHECK_I16(vi16_sub(x, y), a[i] - b[i]);
    CHECK_I16(vi16_max(x, y), a[i] > b[i] ? a[i] : b[i]);
    CHECK_I16(vi16_min(x, y), a[i] < b[i] ? a[i] : b[i]);
    CHECK_I16(vi16_select(vi16_equal(x, y), vi16_splat(7), y), a[i] == b[i] ? 7 : b[i]);
    CHECK_I16(vi16_if_greater(x, y, vi16_splat(7), y), a[i] > b[i] ? 7 : b[i]);
    for (int n = 1; n < VI16_LANES; n *= 2) CHECK_I16(vi16_slide(x, n, y), i < n ? b[i] : a[i - n]);
}

static void check_i32(uint64_t *seed) {
    int32_t a[VI32_LANES], b[VI32_LANES];
    FILL(a, int32_t, INT32_MIN, INT32_MAX);
    FILL(b, int32_t, INT32_MIN, INT32_MAX);
    const vi32 x = vi32_load(a), y = vi32_load(b);
    CHECK_I32(x, a[i]);
    CHECK_I32(vi32_splat(a[0]), a[0]);
    CHECK_I32(vi32_add(x, y), (int64_t)a[i] + b[i]);
    CHECK_I32(vi32_sub(x, y), (int64_t)a[i] - b[i]);
    CHECK_I32(vi32_max(x, y), a[i] > b[i] ? a[i] : b[i]);
    CHECK_I32(vi32_if_greater(x, y, vi32_splat(7), y), a[i] > b[i] ? 7 : b[i]);
    for (int n = 1; n < VI32_LANES; n *= 2) CHECK_I32(vi32_slide(x, n, y), i < n ? b[i] : a[i - n]);
    CHECK_I32(vi32_min(x, y), a[i] < b[i] ? a[i] : b[i]);
    CHECK_I32(vi32_tally_less(vi32_splat(7), x, y), 7 + (a[i] < b[i]));
    for (int bits = 0; bits < VI32_LANES; bits++) CHECK_I32(vi32_swap(x, bits), a[i ^ bits]);
    for (int bit = 1; bit < VI32_LANES; bit *= 2) CHECK_I32(vi32_blend(x, y, bit), i & bit ? b[i] : a[i]);
    for (int half = 0; half < 2; half++)
        CHECK_I32(vi32_zip(x, y, half), (i % 2 ? b : a)[(half * VI32_LANES + i) / 2]);
}

/* The halves are drawn separately, so that the high ones often tie and leave the order to the low. */
static int64_t random_i64(uint64_t *seed) {
    const int64_t high = random_lane(seed, INT32_MIN, INT32_MAX);
    return high * (INT64_C(1) << 32) + random_lane(seed, 0, UINT32_MAX);
}

static void check_i64(uint64_t *seed) {
    int64_t a[VI64_LANES], b[VI64_LANES];
    for (int i = 0; i < VI64_LANES; i++) {
        a[i] = random_i64(seed);
        b[i] = random_i64(seed);
    }
    const vi64 x = vi64_load(a), y = vi64_load(b);
    CHECK_I64(x, a[i]);
    CHECK_I64(vi64_splat(a[0]), a[0]);
    int64_t lone[VI64_LANES] = {0};
    lone[random_between(seed, 0, VI64_LANES - 1)] = a[0];
    CHECK_EQUAL(vi64_any(vi64_load(lone)), a[0] != 0);
    CHECK_I64(vi64_max(x, y), a[i] > b[i] ? a[i] : b[i]);
    CHECK_I64(vi64_min(x, y), a[i] < b[i] ? a[i] : b[i]);
    CHECK_I64(vi64_tally_less(vi64_splat(7), x, y), 7 + (a[i] < b[i]));
    for (int bits = 0; bits < VI64_LANES; bits++) CHECK_I64(vi64_swap(x, bits), a[i ^ bits]);
    for (int bit = 1; bit < VI64_LANES; bit *= 2) CHECK_I64(vi64_blend(x, y, bit), i & bit ? b[i] : a[i]);
    for (int half = 0; half < 2; half++)
        CHECK_I64(vi64_zip(x, y, half), (i % 2 ? b : a)[(half * VI64_LANES + i) / 2]);
}

/* In these two the chosen lanes are below the pivot, and each value tells its lane. */
static void check_partition_i32(unsigned chosen) {
    int32_t lanes[VI32_LANES];
    for (int i = 0; i < VI32_LANES; i++) lanes[i] = chosen >> i & 1 ? i - VI32_LANES : i;
    int below = -1;
    vi32_store(lanes, vi32_partition(vi32_load(lanes), 0, &below));
    CHECK_EQUAL(below, __builtin_popcount(chosen));
    unsigned seen = 0;
    for (int i = 0; i < VI32_LANES; i++) {
        CHECK_EQUAL(lanes[i] < 0, i < below);
        seen |= 1U << (lanes[i] + VI32_LANES) % VI32_LANES;
    }
    CHECK_EQUAL(seen, (1U << VI32_LANES) - 1);
}

static void check_partition_i64(unsigned chosen) {
    int64_t lanes[VI64_LANES];
    for (int i = 0; i < VI64_LANES; i++) lanes[i] = chosen >> i & 1 ? i - VI64_LANES : i;
    int below = -1;
    vi64_store(lanes, vi64_partition(vi64_load(lanes), 0, &below));
    CHECK_EQUAL(below, __builtin_popcount(chosen));
    unsigned seen = 0;
    for (int i = 0; i < VI64_LANES; i++) {
        CHECK_EQUAL(lanes[i] < 0, i < below);
        seen |= 1U << (lanes[i] + VI64_LANES) % VI64_LANES;
    }
    CHECK_EQUAL(seen, (1U << VI64_LANES) - 1);
}

static void check_running_max(uint64_t *seed) {
    int16_t shorts[VI16_LANES];
    int32_t words[VI32_LANES];
    FILL(shorts, int16_t, INT16_MIN, INT16_MAX);
    FILL(words, int32_t, INT32_MIN, INT32_MAX);
    const vi16 x = vi16_load(shorts);
    const vi32 y = vi32_load(words);
    CHECK_I16(vi16_last(x), shorts[VI16_LANES - 1]);
    CHECK_I32(vi32_last(y), words[VI32_LANES - 1]);
    for (int bit = 1; bit < VI16_LANES; bit *= 2)
        CHECK_I16(vi16_spread(x, bit), shorts[i & bit ? i - i % bit - 1 : i]);
    for (int bit = 1; bit < VI32_LANES; bit *= 2)
        CHECK_I32(vi32_spread(y, bit), words[i & bit ? i - i % bit - 1 : i]);
    for (int i = 1; i < VI16_LANES; i++)
        if (shorts[i] < shorts[i - 1]) shorts[i] = shorts[i - 1];
    for (int i = 1; i < VI32_LANES; i++)
        if (words[i] < words[i - 1]) words[i] = words[i - 1];
    CHECK_I16(vi16_running_max(x), shorts[i]);
    CHECK_I32(vi32_running_max(y), words[i]);
}

/* Each array is as short as the load, so that AddressSanitizer sees one that reads too much. */
static void check_widening(uint64_t *seed) {
    int16_t shorts[VI32_LANES];
    FILL(shorts, int16_t, INT16_MIN, INT16_MAX);
    CHECK_I32(vi32_load_i16(shorts), shorts[i]);
    int8_t bytes[VI16_LANES];
    FILL(bytes, int8_t, INT8_MIN, INT8_MAX);
    CHECK_I16(vi16_load_i8(bytes), bytes[i]);
}

void run_checks(void) {
    uint64_t seed = 1;
    for (int round = 0; round < ROUNDS; round++) {
        check_u8(&seed);
        check_i16(&seed);
        check_i32(&seed);
        check_i64(&seed);
        check_running_max(&seed);
        check_widening(&seed);
        check_reals(&seed);
    }
    for (unsigned chosen = 0; chosen < 1U << VI32_LANES; chosen++) check_partition_i32(chosen);
    for (unsigned chosen = 0; chosen < 1U << VI64_LANES; chosen++) check_partition_i64(chosen);
}
