# One harness, built against the library as it ships and against the emulator. Each run has its own seed, so
# that together they cover more. For a longer look, run it by hand with --seed, --cases and --size 2 or 3.
set(harness main.c series.c trial.c ../pairs/store.c)
list(APPEND harness compare.c patches.c subsequence.c)
list(APPEND harness answer.c faults.c given.c interface.c problem.c results.c)
list(APPEND harness rounds.c)
list(APPEND harness chase.c)
list(APPEND harness descent.c)
list(APPEND harness flights.c)
list(APPEND harness sets.c tiles.c)
set(libraries LIBRARIES wm_reference wm_samples)

function(add_dtw_run name)
    add_test(NAME dtw_${name} COMMAND ${ARGN})
    set_tests_properties(dtw_${name} PROPERTIES SKIP_RETURN_CODE 77 LABELS dtw)
endfunction()

# The CPU: everything with its best instruction set, and the kernels' part with each.
set(kernels sets,compare,sift,profile,follow,fill_grid,trace)
wm_add_test(NAME dtw SOURCES ${harness} ${libraries} ARGUMENTS --device cpu)
set(seed 0)
foreach(isa portable avx2 avx512 neon)
    math(EXPR seed "${seed} + 1000")
    add_dtw_run(${isa} test_dtw --isa ${isa} --seed ${seed} --cases 8 --suite ${kernels})
endforeach()

wm_add_test(NAME dtw_emulated SOURCES ${harness} EMULATED ${libraries}
            ARGUMENTS --device cuda:0 --cases 4 --suite ${kernels})

add_dtw_run(emulated_sets test_dtw_emulated --device cuda:0 --seed 100 --suite sets,plans,tiles)
add_dtw_run(emulated_paths test_dtw_emulated --device cuda:0 --seed 2 --cases 2 --suite descent,paths-tight)

# These are skipped without a GPU.
add_dtw_run(cuda test_dtw --device cuda --seed 7000)
