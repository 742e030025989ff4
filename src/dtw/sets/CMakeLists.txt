target_sources(wm_core PRIVATE load.c measure.c offsets.c send.c set.c cpu/convert.c cpu/passes.c)
wm_simd_sources(wm_set_loops cpu/loops.c)
wm_gpu_sources(CUDA cuda/measure.cu cuda/passes.c cuda/place.cu ABSENT cuda/absent.c)
