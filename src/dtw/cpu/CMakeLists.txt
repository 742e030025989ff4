target_sources(wm_core PRIVATE backend.c)
add_subdirectory(locate)
add_subdirectory(paths)
