#include "dtw/cpu/kernel.h"

#include <float.h>

#include "simd/real.h"

#include "dtw/cpu/doubling.h"
#include "dtw/cpu/strips.h"

/* What a bound on windows adds up. */
typedef enum term_kind { COLUMN_SEGMENTS, ROW_SEGMENTS, COLUMNS } term_kind;

/* How many terms it adds before it looks whether any lane is left. */
enum { SEGMENTS_BETWEEN_LOOKS = 8, COLUMNS_BETWEEN_LOOKS = 16 };

#define REAL_BITS 32
#include "dtw/cpu/kernel.inc"
#undef REAL_BITS

#define REAL_BITS 64
#include "dtw/cpu/kernel.inc"
#undef REAL_BITS

const wm_flight_kernels WM_SIMD_NAME(wm_flight_kernels) = {&kernel32, &kernel64};
