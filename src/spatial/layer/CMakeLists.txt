target_sources(wm_core PRIVATE arrange.c chain.c check.c kinds.c load.c outline.c send.c)
