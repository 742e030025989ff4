target_sources(wm_core PRIVATE backend.c compare.c flight.c sift.c sift_solos.c)
wm_simd_sources(wm_flight_kernels kernel.c)
add_subdirectory(locate)
add_subdirectory(paths)

# With a sanitizer's checks in them, the unrolled loops are slow to compile.
if(WM_SANITIZE)
    set_source_files_properties(kernel.c PROPERTIES COMPILE_DEFINITIONS WM_SIMD_COMPACT)
endif()
