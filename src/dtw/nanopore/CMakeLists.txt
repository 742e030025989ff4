# Nanopore mapping
target_sources(wm_core PRIVATE discoveries.c reference.c regions.c)
add_subdirectory(events)
