# wm_simd_simde builds the AVX-512 code with SIMDe's twins of the intrinsics, for CPUs that have only AVX2.
# Sanitizers would take minutes to compile it.
if(avx512 IN_LIST WM_SIMD_SETS AND NOT WM_SANITIZE)
    find_path(WM_SIMDE_INCLUDE simde/x86/avx512.h)
endif()
if(WM_SIMDE_INCLUDE)
    add_library(wm_simd_simde INTERFACE)
    target_compile_definitions(wm_simd_simde INTERFACE WM_SIMD_AVX512 WM_SIMD_SUFFIX=simde)
    target_compile_options(wm_simd_simde INTERFACE -O1 -mavx2 -mfma -Wno-psabi)
    target_include_directories(wm_simd_simde SYSTEM INTERFACE simde ${WM_SIMDE_INCLUDE})
endif()

# wm_add_simd_tests(NAME name SOURCES file... KERNELS file... [LIBRARIES target...])
#
# Adds the test <name>_<set> for each set. One of the files defines run_checks. Only KERNELS are compiled
# for the set.
function(wm_add_simd_tests)
    cmake_parse_arguments(PARSE_ARGV 0 arg "" NAME "SOURCES;KERNELS;LIBRARIES")
    set(sets ${WM_SIMD_SETS})
    if(TARGET wm_simd_simde)
        list(APPEND sets simde)
    elseif(avx512 IN_LIST sets AND NOT WM_SANITIZE)
        add_test(NAME ${arg_NAME}_simde COMMAND sh -c "echo 'SIMDe is not installed'; exit 77")
        set_tests_properties(${arg_NAME}_simde PROPERTIES SKIP_RETURN_CODE 77 LABELS ${arg_NAME})
    endif()
    foreach(set IN LISTS sets)
        set(name ${arg_NAME}_${set})
        add_library(${name}_kernels OBJECT ${arg_KERNELS})
        target_include_directories(${name}_kernels PRIVATE ${PROJECT_SOURCE_DIR}/tests)
        target_link_libraries(${name}_kernels PRIVATE wm_simd_${set} wm_private)
        string(REPLACE simde avx2 needed ${set})
        wm_add_test(NAME ${name} SOURCES ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/main.c ${arg_SOURCES}
                    LIBRARIES ${name}_kernels ${arg_LIBRARIES} ARGUMENTS ${needed})
    endforeach()
endfunction()

wm_add_simd_tests(NAME simd KERNELS operations.c reals.c)
