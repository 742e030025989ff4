foreach(example align dtw search)
    add_executable(example_${example} ${example}.c)
    target_link_libraries(example_${example} PRIVATE warpmatch::warpmatch)
endforeach()

add_test(NAME example_dtw COMMAND example_dtw)
set(expected "^0.00 1.00 4.69\n1.00 0.00 5.57\n4.69 5.57 0.00\nshape 0 lies at 2-10\nshape 2 lies at 12-18\n$")
set_tests_properties(example_dtw PROPERTIES PASS_REGULAR_EXPRESSION "${expected}" LABELS install)
