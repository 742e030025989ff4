target_sources(wm_core PRIVATE strip.c trace.c wavefront.c)
wm_simd_sources(wm_strip_kernels kernel.c)

# With a sanitizer's checks in them, the unrolled loops are slow to compile.
if(WM_SANITIZE)
    set_source_files_properties(kernel.c PROPERTIES COMPILE_DEFINITIONS WM_SIMD_COMPACT)
endif()
