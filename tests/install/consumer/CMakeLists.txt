# A user's project, which check.sh builds against an installed warpmatch.
cmake_minimum_required(VERSION 3.22)
project(consumer C)

add_executable(app ../../../examples/search.c)
include(${FROM_THE_MANUAL})

find_package(warpmatch REQUIRED COMPONENTS static)
add_executable(static ../../../examples/search.c)
target_link_libraries(static PRIVATE warpmatch::warpmatch_static)
