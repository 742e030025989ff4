target_sources(wm_core PRIVATE backend.c compare.c flight.c sift.c sift_solos.c)
wm_simd_sources(wm_flight_kernels kernel.c)
add_subdirectory(locate)
add_subdirectory(paths)
