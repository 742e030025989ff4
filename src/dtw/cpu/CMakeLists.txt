target_sources(wm_core PRIVATE backend.c)
