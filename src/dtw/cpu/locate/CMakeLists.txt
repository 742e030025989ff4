target_sources(wm_core PRIVATE follow.c profile.c team.c)
wm_simd_sources(wm_descent_kernels descent.c)
