#ifndef WM_TESTS_SIMD_REALS_H
#define WM_TESTS_SIMD_REALS_H

#include <stdint.h>

/* One round of checks on simd/real.h. */
void check_reals(uint64_t *seed);

#endif
