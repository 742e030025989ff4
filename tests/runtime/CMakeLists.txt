foreach(topic context groups memory threads progress array_layout)
    wm_add_test(NAME runtime_${topic} SOURCES ${topic}_test.c)
endforeach()

foreach(topic devices scheduler failures fork queue side_by_side streams)
    wm_add_test(NAME runtime_${topic} SOURCES ${topic}_test.c EMULATED)
endforeach()

# These run on emulated cards, and again on real ones, without which they are skipped.
foreach(topic array_copy array_print staging)
    wm_add_test(NAME runtime_${topic} SOURCES ${topic}_test.c EMULATED)
    wm_add_test(NAME runtime_${topic}_gpu SOURCES ${topic}_test.c)
endforeach()
