# One harness, built against the library as it ships and against the emulator. Each run has its own seed. For
# a longer look, run it by hand with --seed and --cases.
add_library(wm_block_checks STATIC expected.c problem.c verdict.c)
target_link_libraries(wm_block_checks PUBLIC wm_samples)

function(add_harness_run name)
    add_test(NAME blocks_${name} COMMAND ${ARGN})
    set_tests_properties(blocks_${name} PROPERTIES SKIP_RETURN_CODE 77 LABELS blocks)
endfunction()

wm_add_test(NAME blocks SOURCES main.c LIBRARIES wm_block_checks ARGUMENTS --device cpu)
set(kernels_part --cases 12 --suite sizes,random,rough,extreme,low)
set(seed 0)
foreach(isa portable avx2 avx512 neon)
    math(EXPR seed "${seed} + 1000")
    add_harness_run(${isa} test_blocks --isa ${isa} --seed ${seed} ${kernels_part})
endforeach()

# The AVX-512 kernels, through SIMDe, take the place of the library's AVX2 ones.
if(TARGET wm_simd_simde)
    set(kernels ${PROJECT_SOURCE_DIR}/src/align/cpu)
    add_library(blocks_simde_kernels OBJECT ${kernels}/block_kernel.c ${kernels}/block_low.c)
    target_compile_definitions(blocks_simde_kernels PRIVATE WM_SIMD_COMPACT
                               wm_block_kernel_simde=wm_block_kernel_avx2)
    target_link_libraries(blocks_simde_kernels PRIVATE wm_simd_simde wm_private)
    wm_add_test(NAME blocks_simde SOURCES main.c LIBRARIES blocks_simde_kernels wm_block_checks
                ARGUMENTS --isa avx2 --seed 9000 ${kernels_part})
endif()

wm_add_test(NAME blocks_emulated SOURCES main.c EMULATED LIBRARIES wm_block_checks
            ARGUMENTS --device cuda:0 --seed 5000 --cases 15 --suite sizes,random,rough,extreme,allocations,cancel)

# This is skipped without a GPU.
add_harness_run(cuda test_blocks --device cuda --seed 7000)
