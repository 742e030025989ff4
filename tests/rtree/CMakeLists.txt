wm_add_test_library(wm_rtree_checks expected.c levels.c sample.c)

wm_add_test(NAME rtree_check SOURCES check_test.c)
wm_add_test(NAME rtree_file SOURCES file_test.c LIBRARIES wm_rtree_checks wm_format_support)

# These run on emulated cards, and again on real ones, without which they are skipped.
foreach(topic load devices)
    wm_add_test(NAME rtree_${topic} SOURCES ${topic}_test.c EMULATED LIBRARIES wm_rtree_checks)
    wm_add_test(NAME rtree_${topic}_gpu SOURCES ${topic}_test.c LIBRARIES wm_rtree_checks)
endforeach()
