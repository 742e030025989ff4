wm_add_test(NAME faults SOURCES arrays.c files.c inputs.c main.c sequences.c series.c table.c tour.c EMULATED)
target_compile_definitions(test_faults PRIVATE PUBLIC_HEADERS="${PROJECT_SOURCE_DIR}/include/warpmatch")
