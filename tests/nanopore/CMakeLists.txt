# One harness, built against the library as it ships and against the emulator. For a longer look, run it by
# hand with --seed, --cases and --size.
wm_add_test_library(wm_nanopore_checks anchors.c errand.c events.c flow_cell.c map.c reference.c selector.c
                    streaming.c world.c)
set(harness faults.c looks.c main.c)
set(libraries LIBRARIES wm_nanopore_checks wm_trial wm_store wm_reference wm_samples)

function(add_nanopore_run name)
    add_test(NAME nanopore_${name} COMMAND ${ARGN})
    set_tests_properties(nanopore_${name} PROPERTIES SKIP_RETURN_CODE 77 LABELS nanopore)
endfunction()

# Sanitizers make the kernels twenty times slower, so they get one case of each suite.
set(fewer "")
set(streaming outgrown,outgrown-selector)
if(WM_SANITIZE)
    set(fewer --cases 1)
    set(streaming outgrown --cases 1)
endif()
wm_add_test(NAME nanopore SOURCES ${harness} ${libraries} ARGUMENTS --device cpu ${fewer})

# The emulator is slow, so it gets one case of each suite that reaches a card.
set(on_card reference unmapped matching agreement)
if(NOT WM_SANITIZE)
    list(APPEND on_card map-allocations map-device-faults)
endif()
string(JOIN , on_card ${on_card})
wm_add_test(NAME nanopore_emulated SOURCES ${harness} EMULATED ${libraries}
            ARGUMENTS --device cuda:0 --seed 100 --cases 1 --suite ${on_card})

# Segmenting is quick even there.
add_nanopore_run(emulated_events test_nanopore_emulated --device cuda:0 --seed 100 --cases 10
                 --suite events,growing-reads,event-refusals)

# A selector's looks are short, but its whole reads are not.
add_nanopore_run(emulated_looks test_nanopore_emulated --device cuda:1,cpu,cuda:0 --seed 102 --cases 1
                 --suite looks,selector-mishaps)

add_nanopore_run(emulated_streaming test_nanopore_emulated --device cuda:0 --suite ${streaming})

# This is skipped without a GPU.
add_nanopore_run(cuda test_nanopore --device cuda --seed 7000)
