# One harness, built against the library as it ships and against the emulator. Each run has its own seed, so
# that together they cover more. For a longer look, run it by hand with --seed, --cases and --size 2 or 3.
# Three suites run only when named: `streams`, which needs a card, and `agreement` and `huge`, which are large.
wm_add_test_library(wm_spatial_checks answer.c planar.c problem.c refusals.c shapes.c sketch.c sphere.c
                    throngs.c trees.c)
set(harness faults.c given.c large.c main.c streams.c)
set(libraries LIBRARIES wm_spatial_checks wm_trial wm_store wm_reference wm_samples)

function(add_spatial_run name)
    add_test(NAME spatial_${name} COMMAND ${ARGN})
    set_tests_properties(spatial_${name} PROPERTIES SKIP_RETURN_CODE 77 LABELS spatial)
endfunction()

set(joins kinds,nearest,outlines,throngs,skew,extremes,sphere,levels,moves,streams)
set(heavy predicates,distances,crowds,piles,leaves,refusals,allocations,cancel,budgets,batches,models,overgrown)

# Sanitizers and qemu are slow, so they get fewer cases.
if(WM_SANITIZE OR CMAKE_CROSSCOMPILING)
    set(many 4)
    set(several 2)
    set(few 1)
    set(sizes --seed 4 --cases 2)
    set(device_faults --seed 3 --cases 1)
else()
    set(many 12)
    set(several 5)
    set(few 4)
    set(sizes --cases 10)
    set(device_faults --seed 3 --cases 4)
endif()

# The CPU: everything with its best instruction set, and the kernels' part with each.
wm_add_test(NAME spatial SOURCES ${harness} ${libraries} ARGUMENTS --device cpu)
set(seed 0)
foreach(isa portable avx2 avx512 neon)
    math(EXPR seed "${seed} + 1000")
    add_spatial_run(${isa} test_spatial --isa ${isa} --seed ${seed} --cases 10 --suite kinds,sizes,skew,levels,sphere)
endforeach()

wm_add_test(NAME spatial_emulated SOURCES ${harness} EMULATED ${libraries}
            ARGUMENTS --device cuda:0 --seed 100 --cases ${many} --suite ${joins})
add_spatial_run(emulated_sizes test_spatial_emulated --device cuda:0 ${sizes} --suite sizes)
add_spatial_run(emulated_heavy test_spatial_emulated --device cuda:0 --seed 200 --cases ${few} --suite ${heavy})
add_spatial_run(emulated_cards test_spatial_emulated --device cuda:0,cuda:1,cpu --seed 300 --cases ${several}
                --suite skew,sphere,levels,moves,overgrown)
add_spatial_run(emulated_faults test_spatial_emulated --device cuda:0 ${device_faults} --suite device-faults)

# These are skipped without a GPU.
add_spatial_run(cuda test_spatial --device cuda --seed 7000)
add_spatial_run(cuda_and_cpu test_spatial --device cuda,cpu --seed 8000 --size 2 --suite agreement,moves,streams)
