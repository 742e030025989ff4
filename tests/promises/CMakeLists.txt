wm_add_test(NAME promised_sizes SOURCES sizes.c
            ARGUMENTS ${CMAKE_CURRENT_SOURCE_DIR}/lists/sizes.txt ${PROJECT_SOURCE_DIR}/examples/data/pore.model)
