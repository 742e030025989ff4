add_subdirectory(cpu)
add_subdirectory(cuda)
target_sources(wm_core PRIVATE match_list.c matches.c rounds.c shortlist.c) # finding the best matches
