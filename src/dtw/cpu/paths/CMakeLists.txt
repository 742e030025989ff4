target_sources(wm_core PRIVATE strip.c trace.c wavefront.c)
wm_simd_sources(wm_strip_kernels kernel.c)
