target_sources(wm_core PRIVATE descent.c paths.c round.c)
