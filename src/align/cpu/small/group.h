/* For kernel.c, which puts this in its table. */
#ifndef WM_ALIGN_CPU_SMALL_GROUP_H
#define WM_ALIGN_CPU_SMALL_GROUP_H

#include "align/cpu/small/kernel.h"
#include "simd/simd.h"

wm_status WM_SIMD_NAME(wm_search_group)(wm_bench *bench, const wm_group *group);

#endif
