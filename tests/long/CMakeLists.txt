# One harness, built against the library as it ships and against the emulator. For a longer look, run it by hand
# with --seed and --cases.
wm_add_test_library(wm_long_checks faults.c large.c limits.c results.c trial.c)
set(harness SOURCES main.c LIBRARIES wm_long_checks wm_reference wm_samples)

# Sanitizers slow it tenfold, so it then gets fewer cases.
if(WM_SANITIZE)
    set(on_cpu --cases 4 --suite random,ties,gaps,thin,tiny,bounds,resume,refusals,damage,budget)
    set(on_cards --cases 1 --suite random,gaps,thin,tiny)
else()
    set(on_cards --cases 3 --suite random,ties,gaps,thin,tiny,resume,handover)
endif()
wm_add_test(NAME long ${harness} ARGUMENTS --device cpu ${on_cpu})
wm_add_test(NAME long_emulated ${harness} EMULATED ARGUMENTS --device cuda:0,cuda:1 --seed 1000 ${on_cards})

# This is skipped without a GPU.
add_test(NAME long_cuda COMMAND test_long --device cuda --seed 2000)
set_tests_properties(long_cuda PROPERTIES SKIP_RETURN_CODE 77 LABELS long)
