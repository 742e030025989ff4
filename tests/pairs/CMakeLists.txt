# One harness, built against the library as it ships and against the emulator. Each run has its own seed, so
# that together they cover more. For a longer look, run it by hand with --seed and --cases, and name the suites
# crowds and small-crowds.
wm_add_test_library(wm_store store.c)
wm_add_test_library(wm_pair_checks call.c expected.c kinds.c problem.c resident.c results.c small.c)
set(harness faults.c main.c)
set(libraries LIBRARIES wm_pair_checks wm_store wm_reference wm_samples)

function(add_pairs_run name)
    add_test(NAME pairs_${name} COMMAND ${ARGN})
    set_tests_properties(pairs_${name} PROPERTIES SKIP_RETURN_CODE 77 LABELS pairs)
endfunction()

wm_add_test(NAME pairs_interface SOURCES interface.c EMULATED ${libraries})

# The CPU: everything with its best instruction set, and the kernels' part with each.
if(WM_SANITIZE)
    set(some --cases 3 --suite small-strange,ties,lopsided,reuse,strange,allocations,cancel,jobs,budgets,thin-budget)
endif()
wm_add_test(NAME pairs SOURCES ${harness} ${libraries} ARGUMENTS --device cpu ${some})
set(seed 0)
foreach(isa portable avx2 avx512 neon)
    math(EXPR seed "${seed} + 1000")
    add_pairs_run(${isa} test_pairs --isa ${isa} --seed ${seed} --cases 8
                  --suite small,small-widths,small-scores,pieces,random)
endforeach()

# The emulator is slow, and sanitizers slow it fivefold, so it gets fewer cases.
if(WM_SANITIZE)
    set(cases 2)
    set(faults --seed 1 --suite cancel,jobs,budgets) # the seed with the fewest steps
else()
    set(cases 5)
    set(faults --suite allocations,cancel,jobs,budgets,thin-budget,device-faults)
endif()
wm_add_test(NAME pairs_emulated SOURCES ${harness} EMULATED ${libraries} ARGUMENTS --device cuda:0 --cases ${cases}
            --suite small,small-widths,small-scores,small-strange,pieces,random,strange)
add_pairs_run(emulated_faults test_pairs_emulated --device cuda:0 --cases 1 ${faults})
add_pairs_run(emulated_cards test_pairs_emulated --device cuda:1,cpu,cuda:0 --seed 5000 --cases 1
              --suite random,reuse,cancel)
add_pairs_run(emulated_resident test_pairs_emulated --device cuda:0 --suite resident)
add_pairs_run(emulated_models test_pairs_emulated --device cuda:0 --seed 2 --cases 2 --suite models)

# These are skipped without a GPU.
add_pairs_run(cuda test_pairs --device cuda --seed 7000)
add_pairs_run(cuda_crowds test_pairs --device cuda --suite small-crowds,crowds)
add_pairs_run(cuda_and_cpu test_pairs --device cuda,cpu --seed 8000 --cases 20 --suite random,reuse,jobs)
