# One harness, built against the library as it ships and against the emulator. Each run has its own seed. For
# a longer look, run it by hand with --seed and --cases.
set(harness expected.c main.c problem.c verdict.c)

function(add_harness_run name)
    add_test(NAME blocks_${name} COMMAND ${ARGN})
    set_tests_properties(blocks_${name} PROPERTIES SKIP_RETURN_CODE 77 LABELS blocks)
endfunction()

wm_add_test(NAME blocks SOURCES ${harness} LIBRARIES wm_samples ARGUMENTS --device cpu)
set(seed 0)
foreach(isa portable avx2 avx512 neon)
    math(EXPR seed "${seed} + 1000")
    add_harness_run(${isa} test_blocks --isa ${isa} --seed ${seed} --cases 25 --suite sizes,random,rough,extreme)
endforeach()

wm_add_test(NAME blocks_emulated SOURCES ${harness} EMULATED LIBRARIES wm_samples
            ARGUMENTS --device cuda:0 --seed 5000 --cases 15 --suite sizes,random,rough,extreme,allocations,cancel)

# This is skipped without a GPU.
add_harness_run(cuda test_blocks --device cuda --seed 7000)
