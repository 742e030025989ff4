# One harness, built against the library as it ships and against the emulator. Each run has its own seed, so
# that together they cover more. For a longer look, run it by hand with --seed and --cases.
set(harness expected.c kinds.c main.c problem.c small.c store.c)
set(libraries LIBRARIES wm_reference wm_samples)

wm_add_test(NAME pairs SOURCES ${harness} ${libraries} ARGUMENTS --device cpu)
wm_add_test(NAME pairs_emulated SOURCES ${harness} EMULATED ${libraries} ARGUMENTS --device cuda:0 --cases 8)
