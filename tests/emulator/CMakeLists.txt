add_library(wm_emulator STATIC contexts.cpp fiber.cpp graphs.cpp grid.cpp half.cpp launch.cpp machine.cpp
            memory.cpp streams.cpp)
target_include_directories(wm_emulator PUBLIC include)
target_link_libraries(wm_emulator PUBLIC Threads::Threads wm_injection)
target_compile_options(wm_emulator PRIVATE -fno-sanitize=undefined) # every switch of threads passes through here
set_source_files_properties(grid.cpp PROPERTIES COMPILE_OPTIONS -fno-sanitize=thread)

# Kernels load memory through vector types, and ask for unrolling that only nvcc needs.
target_compile_options(wm_emulator PUBLIC "$<$<COMPILE_LANGUAGE:CXX>:-fno-strict-aliasing>"
                       "$<$<COMPILE_LANG_AND_ID:CXX,Clang>:-Wno-pass-failed>")

foreach(name arithmetic runtime threads)
    wm_add_test(NAME emulator_${name} SOURCES self/test_${name}.cpp EMULATED)
endforeach()
