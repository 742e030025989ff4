# Each must print what its .out file holds. tests/python/test_docs.py holds those in Python to the same.
foreach(example align dtw join nanopore search sort)
    add_executable(example_${example} ${example}.c)
    target_link_libraries(example_${example} PRIVATE warpmatch::warpmatch)
    add_test(NAME example_${example} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
             COMMAND bash -o pipefail -c "\"$@\" | diff ${example}.out -"
                     -- ${CMAKE_CROSSCOMPILING_EMULATOR} $<TARGET_FILE:example_${example}>)
    set_tests_properties(example_${example} PROPERTIES LABELS examples)
endforeach()
