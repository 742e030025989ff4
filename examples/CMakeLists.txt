foreach(example align search)
    add_executable(example_${example} ${example}.c)
    target_link_libraries(example_${example} PRIVATE warpmatch::warpmatch)
endforeach()
