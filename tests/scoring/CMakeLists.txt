# The harnesses draw on these samples too, with either build of the library.
add_library(wm_samples STATIC samples.c texts.c)
target_include_directories(wm_samples PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(wm_samples PUBLIC wm_private)

foreach(topic builtins elementary matrix options statistics)
    wm_add_test(NAME scoring_${topic} SOURCES ${topic}.c LIBRARIES wm_reference wm_samples)
endforeach()
