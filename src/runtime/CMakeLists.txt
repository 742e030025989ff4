target_sources(wm_core PRIVATE
    array.c array_copy.c array_print.c
    card.c context.c device_list.c elementary.c error.c groups.c isa.c loan.c memory.c progress.c queue.c room.c
    scheduler.c spill.c survey.c threads.c waiting.c worker.c)
wm_gpu_sources(CUDA cuda/array_walk.cu cuda/current.c cuda/gpu.c cuda/probe.cu ABSENT cuda/absent.c)
