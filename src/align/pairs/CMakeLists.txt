target_sources(wm_core PRIVATE
    call.c input.c letters.c numbers.c submit.c values.c # the public calls
    batches.c cigars.c groups.c job.c plan.c table.c)    # what searches use too
wm_gpu_sources(CUDA kernels.cu ABSENT absent.c)
