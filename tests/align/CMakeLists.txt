# One harness, built against the library as it ships and against the emulator. Each run has its own seed, so
# that together they cover more. For a longer look, run it by hand with --seed and --cases.
wm_add_test_library(wm_align_checks edges.c expected.c known.c problem.c random.c searcher.c)
set(harness faults.c main.c)
set(libraries LIBRARIES wm_align_checks wm_reference wm_samples)

function(add_harness_run name)
    add_test(NAME align_${name} COMMAND ${ARGN})
    set_tests_properties(align_${name} PROPERTIES SKIP_RETURN_CODE 77 LABELS align)
endfunction()

wm_add_test(NAME align_interface SOURCES interface.c ${libraries})
wm_add_test(NAME align_sizing SOURCES sizing.c EMULATED)
wm_add_test(NAME align_scaling SOURCES scaling.c EMULATED ${libraries})

# The CPU: everything with its best instruction set, and the kernels' part with each.
wm_add_test(NAME align SOURCES ${harness} ${libraries} ARGUMENTS --device cpu)
set(seed 0)
foreach(isa portable avx2 avx512 neon)
    math(EXPR seed "${seed} + 1000")
    add_harness_run(${isa} test_align --isa ${isa} --seed ${seed} --cases 30
                    --suite random,widths,saturation,decoys)
endforeach()

# The emulator is slow, so it gets fewer random cases. Sanitizers slow it fivefold, and it gets fewer of all.
if(WM_SANITIZE)
    set(edges --cases 2 --suite widths,saturation)
    set(models --cases 3 --suite models)
    set(faults --cases 1 --suite cancel)
    set(shared_cases 1)
else()
    set(edges --suite widths,seams,saturation,ties,decoys)
    set(models --suite known,models)
    set(faults --cases 2 --suite allocations,cancel,budgets,device-faults)
    set(shared_cases 5)
endif()
wm_add_test(NAME align_emulated SOURCES ${harness} EMULATED ${libraries} ARGUMENTS --device cuda:0 ${edges})
add_harness_run(emulated_models test_align_emulated --device cuda:0 ${models})
add_harness_run(emulated_faults test_align_emulated --device cuda:0 ${faults})
add_harness_run(emulated_crowded test_align_emulated --device cuda:0 --suite crowded)
add_harness_run(emulated_cards test_align_emulated --device cuda:0,cuda:1 --seed 5000 --cases ${shared_cases}
                --suite random,resident)
add_harness_run(emulated_cards_and_cpu test_align_emulated --device cuda:1,cpu,cuda:0 --seed 6005 --cases ${shared_cases}
                --suite random,resident,cancel)

# These are skipped without a GPU.
add_harness_run(cuda test_align --device cuda --seed 7000)
add_harness_run(cuda_and_cpu test_align --device cuda,cpu --seed 8000 --cases 50
                --suite random,resident,allocations,cancel)
