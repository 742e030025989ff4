target_sources(wm_core PRIVATE decide.c depots.c feed.c looks.c selector.c)
