target_sources(wm_core PRIVATE backend.c lists.c query.c steps.c)
wm_simd_sources(wm_spatial_kernels vector_steps.c walk.c)
