# One harness, built against the library as it ships and against the emulator. Each run has its own seed, so
# that together they cover more. For a longer look, run it by hand with --seed and --cases.
set(shared call.c expected.c kinds.c problem.c store.c)
set(harness ${shared} faults.c main.c results.c small.c)
set(libraries LIBRARIES wm_reference wm_samples)

wm_add_test(NAME pairs SOURCES ${harness} ${libraries} ARGUMENTS --device cpu)
wm_add_test(NAME pairs_emulated SOURCES ${harness} EMULATED ${libraries} ARGUMENTS --device cuda:0 --cases 8)
