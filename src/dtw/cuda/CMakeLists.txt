wm_gpu_sources(CUDA absent.c ABSENT absent.c)
