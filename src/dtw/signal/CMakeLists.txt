target_sources(wm_core PRIVATE chores.c copies.c queries.c read_back.c scan.c signal.c)
wm_gpu_sources(CUDA kernels.cu ABSENT absent.c)
target_sources(wm_core PRIVATE locate.c locate_chase.c locate_hunt.c locate_profile.c)
