target_sources(wm_core PRIVATE backend.c layout.c sweep.c)
wm_simd_sources(wm_align_kernels sweep_kernel.c)
target_sources(wm_core PRIVATE block_stripe.c blocks.c)
wm_simd_sources(wm_block_kernels block_kernel.c block_low.c)
target_sources(wm_core PRIVATE small/batch.c small/grid.c small/lot.c small/path.c small/retrace.c
                               small/search.c small/solo.c small/tables.c)
wm_simd_sources(wm_small_kernels small/group.c small/kernel.c)
