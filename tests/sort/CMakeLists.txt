# One harness, built against the library as it ships and against the emulator. Each run has its own seed, so
# that together they cover more. For a longer look, run it by hand with --seed and --cases, or --suite huge.
set(harness expected.c faults.c huge.c keys.c main.c pieces.c problem.c rig.c shapes.c)

function(add_harness_run name)
    add_test(NAME sort_${name} COMMAND ${ARGN})
    set_tests_properties(sort_${name} PROPERTIES SKIP_RETURN_CODE 77 LABELS sort)
endfunction()

wm_add_test(NAME sort_interface SOURCES interface.c EMULATED)

# Sanitizers slow everything severalfold, so they get fewer of the long cases.
if(WM_SANITIZE)
    set(layouts --cases 300 --seed 1000 --suite layouts)
    set(lengths --cases 25 --suite lengths)
    set(others --cases 6 --suite segments,topk,models)
    set(long --cases 3 --suite long,flat,scaled-huge)
    set(pieces --cases 7 --seed 8 --suite pieces,stopped-pieces)
else()
    set(layouts --suite layouts)
    set(lengths --suite lengths)
    set(others --suite segments,topk,models)
    set(long --suite long,flat,scaled-huge)
    set(pieces --suite pieces,stopped-pieces)
endif()

# The CPU: the front end and the faults with its best instruction set, and the kernels with each.
wm_add_test(NAME sort SOURCES ${harness} LIBRARIES wm_reference
            ARGUMENTS --suite gathers,allocations,budgets,cancel,bad-offsets,scaled-huge)
add_harness_run(layouts test_sort ${layouts})
add_harness_run(pieces test_sort ${pieces})
set(seed 0)
foreach(isa portable avx2 avx512 neon)
    math(EXPR seed "${seed} + 1020")
    add_harness_run(${isa} test_sort --isa ${isa} --seed ${seed} --cases 51 --suite lengths)
    add_harness_run(${isa}_long test_sort --isa ${isa} --seed ${seed} --cases 6 --suite long,segments,topk)
endforeach()

# The second card, so that work which strays to the first is caught.
set(emulated test_sort_emulated --device cuda:1)
wm_add_test(NAME sort_emulated SOURCES ${harness} streams.c EMULATED LIBRARIES wm_reference
            ARGUMENTS --device cuda:1 --suite gathers,uncopied,streams,graphs)
add_harness_run(emulated_layouts ${emulated} ${layouts})
add_harness_run(emulated_lengths ${emulated} ${lengths})
add_harness_run(emulated_others ${emulated} ${others})
add_harness_run(emulated_long ${emulated} ${long})
add_harness_run(emulated_faults ${emulated} --suite allocations,budgets,cancel,bad-offsets)
add_harness_run(emulated_pieces ${emulated} ${pieces},crews)
add_harness_run(emulated_failing_crews ${emulated} --suite busy-crew,failing-pieces,failing-crews)
add_harness_run(emulated_device_faults ${emulated} --suite device-faults)

# These are skipped without a GPU. The reference takes most of their time, so run them side by side.
if(WM_HAVE_CUDA)
    target_sources(test_sort PRIVATE streams.c)
    target_compile_definitions(test_sort PRIVATE WM_HAVE_CUDA)
    target_link_libraries(test_sort PRIVATE CUDA::cudart_static)
endif()
foreach(suites layouts,gathers,uncopied lengths long,segments topk flat streams,graphs
        allocations,budgets,cancel,bad-offsets,scaled-huge)
    string(REGEX MATCH "^[a-z]+" first ${suites})
    add_harness_run(cuda_${first} test_sort --device cuda:0 --suite ${suites})
endforeach()
add_harness_run(cuda_pieces test_sort --device cuda:0,cpu ${pieces})
