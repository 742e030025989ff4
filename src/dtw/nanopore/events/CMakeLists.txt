target_sources(wm_core PRIVATE fetch.c find.c options.c segment.c)
wm_simd_sources(wm_event_kernel cpu.c)
wm_gpu_sources(CUDA cuda.cu ABSENT absent.c)
