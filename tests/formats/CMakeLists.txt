wm_add_test_library(wm_format_support support.c)
foreach(part sequences fastx pieces source reader pair_list index npy series output bed pore_model shard)
    wm_add_test(NAME formats_${part} SOURCES ${part}_test.c LIBRARIES wm_format_support)
endforeach()
