# Tests link the whole library statically, so that they can reach its internals:
#
#   wm_internal            as it ships
#   wm_internal_emulated   with the CUDA sources compiled as plain C and C++ against emulator/

# The linker sends each call that injection.c wraps through there.
add_library(wm_injection STATIC support/injection.c)
target_include_directories(wm_injection PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS support/injection.c)
file(STRINGS support/injection.c wrapped REGEX "^(WRAP|DECLARE)\\(")
string(REGEX MATCHALL "(WRAP|DECLARE)\\([a-z_]+" wrapped "${wrapped}")
list(TRANSFORM wrapped REPLACE ".*\\(" "LINKER:--wrap=")
target_link_options(wm_injection INTERFACE ${wrapped} LINKER:--undefined=inject_fault)

add_library(wm_internal INTERFACE)
target_link_libraries(wm_internal INTERFACE warpmatch_static wm_private wm_injection)

# Source properties belong to a directory, so the real build still sees these files as CUDA.
get_property(cuda_sources GLOBAL PROPERTY WM_CUDA_SOURCES)
set(kernel_sources ${cuda_sources})
list(FILTER kernel_sources INCLUDE REGEX "\\.cu$")
set_source_files_properties(${kernel_sources} PROPERTIES LANGUAGE CXX
                            COMPILE_OPTIONS "-Wno-unknown-pragmas;${WM_KERNEL_SANITIZER_OPTIONS}")

# These unrolled templates take longer to optimise than their tests take to run: minutes, with sanitizers.
# ThreadSanitizer does not know the fibers.
if(WM_SANITIZE)
    set(level -O0 -fno-sanitize=thread)
else()
    list(FILTER kernel_sources INCLUDE REGEX "/(sort|dtw)/cuda/|/cuda/(small|blocks)/")
    set(level -O1)
endif()
set_property(SOURCE ${kernel_sources} APPEND PROPERTY COMPILE_OPTIONS ${level})

add_library(wm_internal_emulated STATIC ${cuda_sources})
target_compile_definitions(wm_internal_emulated PUBLIC WM_EMULATOR)
target_link_libraries(wm_internal_emulated PRIVATE wm_core_objects PUBLIC wm_private wm_emulator)

# The tests' own code takes longer to compile than to run. ASan stays, since it sees what the library hands back.
set(test_options $<$<NOT:$<CONFIG:Debug>>:-O1> -fno-sanitize=undefined)

foreach(build wm_internal wm_internal_emulated)
    add_library(${build}_cards STATIC support/cards.c)
    target_include_directories(${build}_cards PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
    target_link_libraries(${build}_cards PUBLIC ${build})
endforeach()

# wm_add_test_library(name file...)
#
# Compiles once what several tests share, whether they are EMULATED or not. List it before the libraries it uses.
function(wm_add_test_library name)
    add_library(${name} STATIC ${ARGN})
    target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
    target_compile_options(${name} PRIVATE ${test_options} -include support/either_build.h)
    target_link_libraries(${name} PRIVATE wm_private)
endfunction()

# wm_add_test(NAME name SOURCES file... [EMULATED] [LIBRARIES target...] [ARGUMENTS word...])
#
# Builds the program test_<name> and registers it with ctest as <name>. Exit code 77 means skipped.
function(wm_add_test)
    cmake_parse_arguments(PARSE_ARGV 0 arg EMULATED NAME "SOURCES;LIBRARIES;ARGUMENTS")
    set(program test_${arg_NAME})
    add_executable(${program} ${arg_SOURCES})
    target_include_directories(${program} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
    target_compile_options(${program} PRIVATE ${test_options})
    target_link_libraries(${program} PRIVATE ${arg_LIBRARIES})
    if(arg_EMULATED)
        target_link_libraries(${program} PRIVATE wm_internal_emulated_cards)
    else()
        target_link_libraries(${program} PRIVATE wm_internal_cards)
    endif()
    add_test(NAME ${arg_NAME} COMMAND ${program} ${arg_ARGUMENTS})
    cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME area)
    set_tests_properties(${arg_NAME} PROPERTIES SKIP_RETURN_CODE 77 LABELS ${area})
endfunction()

foreach(directory reference emulator runtime faults formats fuzz scoring align pairs long sort simd blocks cpu sort_cpu dtw nanopore rtree shapes spatial spatial_cpu cli bench python promises install)
    add_subdirectory(${directory})
endforeach()
