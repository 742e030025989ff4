# Nanopore mapping
target_sources(wm_core PRIVATE discoveries.c reference.c regions.c)
add_subdirectory(events)
target_sources(wm_core PRIVATE atlas.c map.c route.c significance.c table.c)
target_sources(wm_core PRIVATE anchors/chain.c anchors/clip.c anchors/extend.c anchors/search.c)
add_subdirectory(selector)
