add_subdirectory(cpu)
add_subdirectory(cuda)
add_subdirectory(nanopore)
add_subdirectory(paths)
add_subdirectory(sets)
add_subdirectory(signal)
target_sources(wm_core PRIVATE call.c distances.c tiles.c)
target_sources(wm_core PRIVATE matches.c nearest.c picks.c rounds.c shortlist.c) # finding the best matches
