target_sources(wm_core PRIVATE follow.c profile.c team.c)
wm_simd_sources(wm_descent_kernels descent.c)

# With a sanitizer's checks in them, the unrolled loops are slow to compile.
if(WM_SANITIZE)
    set_source_files_properties(descent.c PROPERTIES COMPILE_DEFINITIONS WM_SIMD_COMPACT)
endif()
