/* Decimal numbers, correctly rounded.
 *
 * Up to 19 digits times 10^-27 to 10^0, which is nearly every measurement, take one integer division, since
 * 10^-k = 5^-k 2^-k and 5^27 fits in 63 bits. The rest go to strtod without their decimal mark, which is all
 * that a locale changes. */
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "formats/series/cell.h"
#include "runtime/arithmetic.h"

enum {
    QUICK_DIGITS = 19,
    QUICK_PLACES = 27,
    DECIDING_DIGITS = 768 /* no midpoint between two doubles has more */
};

/* The digits, read as a whole number, times 10^exponent. */
typedef struct decimal {
    wm_span digits; /* with the mark among them */
    uint64_t value; /* of the digits, unless there are too many */
    int64_t count;  /* from the first that is not 0 */
    int64_t exponent;
} decimal;

static const char *take_digits(const char *at, const char *end, decimal *d) {
    while (d->count == 0 && at < end && *at == '0') at++;
    const char *first = at;
    uint64_t value = d->value;
    for (; at < end && wm_is_digit(*at); at++) value = 10 * value + (uint64_t)(*at - '0');
    d->value = value;
    d->count += at - first;
    return at;
}

/* Takes a sign, which may be typeset, and tells whether it is minus. */
static bool take_sign(wm_span *s) {
    if (s->at < s->end && (*s->at == '-' || *s->at == '+')) return *s->at++ == '-';
    const bool typeset = wm_span_size(*s) >= 3 && memcmp(s->at, "\xe2\x88\x92", 3) == 0;
    if (typeset) s->at += 3;
    return typeset;
}

/* Fortran writes D for E. */
static bool read_exponent(wm_span s, decimal *d) {
    if (s.at == s.end) return true;
    const int letter = *s.at++ | 0x20;
    const bool negative = take_sign(&s);
    if ((letter != 'e' && letter != 'd') || s.at == s.end) return false;
    int64_t exponent = 0;
    for (; s.at < s.end && wm_is_digit(*s.at); s.at++)
        exponent = wm_min(10 * exponent + (*s.at - '0'), INT64_MAX / 16);
    d->exponent += negative ? -exponent : exponent;
    return s.at == s.end;
}

static bool read_decimal(wm_span s, char mark, decimal *d) {
    const char *at = take_digits(s.at, s.end, d);
    const bool marked = at < s.end && (mark == WM_EITHER_MARK ? *at == '.' || *at == ',' : *at == mark);
    if (marked) {
        const char *fraction = at + 1;
        at = take_digits(fraction, s.end, d);
        d->exponent = fraction - at;
    }
    d->digits = (wm_span){s.at, at};
    return at - s.at > marked && read_exponent((wm_span){at, s.end}, d);
}

static uint64_t power_of_five(int64_t k) {
    static const uint64_t powers[] = {1, 5, 25, 125, 625, 3125, 15625, 78125, 390625, 1953125};
    static const uint64_t tenths[] = {1, 9765625, 95367431640625};
    return powers[k % 10] * tenths[k / 10];
}

/* The quotient has 62 bits or more, so its lowest can stand for the remainder when it is rounded. */
static double divide(uint64_t digits, int64_t places, bool single) {
    const uint64_t five = power_of_five(places);
    const int up = __builtin_clzll(digits), down = __builtin_clzll(five);
    const unsigned __int128 dividend = (unsigned __int128)(digits << up) << 62;
    const uint64_t divisor = five << down, quotient = (uint64_t)(dividend / divisor);
    const int64_t marked = (int64_t)(quotient | (quotient * divisor != (uint64_t)dividend));
    const uint64_t scale_bits = (uint64_t)(1023 - 62 - up + down - places) << 52;
    double scale = 0;
    memcpy(&scale, &scale_bits, sizeof scale);
    return (single ? (double)(float)marked : (double)marked) * scale;
}

static double convert(const decimal *d, bool single) {
    char text[DECIDING_DIGITS + sizeof "1e-9223372036854775807"];
    int used = 0;
    bool more = false;
    for (const char *at = d->digits.at; at < d->digits.end; at++) {
        if (!wm_is_digit(*at) || (used == 0 && *at == '0')) continue;
        if (used < DECIDING_DIGITS)
            text[used++] = *at;
        else
            more |= *at != '0';
    }
    if (more) text[used++] = '1';
    snprintf(text + used, sizeof text - (size_t)used, "e%d",
             (int)wm_clamp(d->exponent + d->count - used, -9999, 9999));
    return fmin(single ? strtof(text, NULL) : strtod(text, NULL), DBL_MAX);
}

static double round_decimal(const decimal *d, bool single) {
    if (d->count == 0) return 0;
    const bool quick = d->count <= QUICK_DIGITS && d->exponent <= 0 && d->exponent >= -QUICK_PLACES;
    return quick ? divide(d->value, -d->exponent, single) : convert(d, single);
}

bool wm_parse_number(wm_span s, char mark, bool single, double *out) {
    const bool negative = take_sign(&s);
    decimal d = {0};
    if (read_decimal(s, mark, &d))
        *out = round_decimal(&d, single);
    else if (wm_span_among(s, "inf|infinity|"))
        *out = INFINITY;
    else
        return false;
    if (negative) *out = -*out;
    return true;
}
