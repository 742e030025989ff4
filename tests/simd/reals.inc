/* The checks of reals.c for one type. */

/* Often a value at an edge of the type, so that ties, overflow and underflow are common. */
static void REAL_NAME(fill)(uint64_t *seed, real *lanes) {
    static const real edges[] = {0,
                                 1,
                                 REAL_PICK(FLT_TRUE_MIN, DBL_TRUE_MIN),
                                 REAL_PICK(FLT_MIN, DBL_MIN),
                                 REAL_PICK(FLT_MAX, DBL_MAX),
                                 INFINITY,
                                 NAN};
    for (int i = 0; i < VREAL_LANES; i++) {
        const int64_t choice = random_between(seed, 0, 2 * COUNT_OF(edges));
        const real x = choice < COUNT_OF(edges)
                           ? edges[choice]
                           : (real)random_between(seed, 0, INT64_C(1) << 60) / (real)0x1p58;
        lanes[i] = random_between(seed, 0, 1) ? x : -x;
    }
}

static void REAL_NAME(check_arithmetic)(const real *a, const real *b, const real *c) {
    const vreal x = vreal_load(a), y = vreal_load(b);
    CHECK_REALS(x, a[i]);
    CHECK_REALS(vreal_splat(a[0]), a[0]);
    CHECK_REALS(vreal_add(x, y), a[i] + b[i]);
    CHECK_REALS(vreal_sub(x, y), a[i] - b[i]);
    CHECK_REALS(vreal_mul(x, y), a[i] * b[i]);
    CHECK_REALS(vreal_div(x, y), a[i] / b[i]);
    CHECK_REALS(vreal_abs(x), real_abs(a[i]));
    CHECK_REALS(vreal_sqrt(x), real_sqrt(a[i]));
    CHECK_REALS(vreal_fma(x, y, vreal_load(c)), real_fma(a[i], b[i], c[i]));

    /* This is the error of the product, which a second rounding would lose. */
    CHECK_REALS(vreal_fma(x, y, -vreal_mul(x, y)), real_fma(a[i], b[i], -(a[i] * b[i])));
}

static void REAL_NAME(check_order)(const real *a, const real *b, const real *c) {
    const vreal x = vreal_load(a), y = vreal_load(b), low = vreal_min(x, y), high = vreal_max(x, y);
    for (int i = 0; i < VREAL_LANES; i++) {
        if (isnan(a[i]) || isnan(b[i])) continue;
        CHECK(low[i] == (a[i] < b[i] ? a[i] : b[i]));
        CHECK(high[i] == (a[i] < b[i] ? b[i] : a[i]));
    }
    CHECK_MASK(vreal_less(x, y), a[i] < b[i]);
    CHECK_MASK(vreal_at_most(x, y), a[i] <= b[i]);
    CHECK_MASK(vreal_equal(x, y), a[i] == b[i]);
    CHECK_REALS(vreal_select(vreal_less(x, y), vreal_load(c), y), a[i] < b[i] ? c[i] : b[i]);
}

static void REAL_NAME(check_any_and_all)(int64_t lane) {
    real lone[VREAL_LANES] = {0};
    lone[lane] = 1;
    const vreal x = vreal_load(lone), zero = vreal_splat(0);
    CHECK(vreal_any(vreal_less(zero, x)) && !vreal_any(vreal_less(x, zero)));
    CHECK(vreal_all(vreal_at_most(zero, x)) && !vreal_all(vreal_at_most(x, zero)));
}

/* Small negative labels have the bits of NaNs, which must come through unchanged. */
static void REAL_NAME(check_labels)(uint64_t *seed, const real *a, const real *b) {
    real_label yes[VREAL_LANES], no[VREAL_LANES];
    for (int i = 0; i < VREAL_LANES; i++) {
        yes[i] = (real_label)random_between(seed, -(1 << 23), 1 << 23);
        no[i] = (real_label)random_between(seed, -(1 << 23), 1 << 23);
    }
    const vlabel x = vlabel_load(yes), y = vlabel_load(no);
    CHECK_LABELS(vreal_select_labels(vreal_less(vreal_load(a), vreal_load(b)), x, y),
                 a[i] < b[i] ? yes[i] : no[i]);
    CHECK_LABELS(vreal_shift_in_labels(x, y), i ? yes[i - 1] : no[0]);
}

static void REAL_NAME(check_moves)(real square[VREAL_LANES][VREAL_LANES]) {
    vreal rows[VREAL_LANES];
    for (int row = 0; row < VREAL_LANES; row++) rows[row] = vreal_load(square[row]);
    CHECK_REALS(vreal_shift_in(rows[0], rows[1]), i ? square[0][i - 1] : square[1][0]);
    for (int bits = 0; bits < VREAL_LANES; bits++)
        CHECK_REALS(vreal_swap(rows[0], bits), square[0][i ^ bits]);
    vreal_transpose(rows);
    for (int row = 0; row < VREAL_LANES; row++) CHECK_REALS(rows[row], square[i][row]);
}

static void REAL_NAME(check_type)(uint64_t *seed) {
    real square[VREAL_LANES][VREAL_LANES], third[VREAL_LANES];
    for (int row = 0; row < VREAL_LANES; row++) REAL_NAME(fill)(seed, square[row]);
    REAL_NAME(fill)(seed, third);
    REAL_NAME(check_arithmetic)(square[0], square[1], third);
    REAL_NAME(check_order)(square[0], square[1], third);
    REAL_NAME(check_any_and_all)(random_between(seed, 0, VREAL_LANES - 1));
    REAL_NAME(check_labels)(seed, square[0], square[1]);
    REAL_NAME(check_moves)(square);
}
