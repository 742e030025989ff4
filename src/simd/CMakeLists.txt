# Compiling a kernel once for each instruction set. dispatch.h lists the same sets.

set(sets portable)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$")
    list(APPEND sets avx2 avx512)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64)$")
    list(APPEND sets neon)
endif()
set(WM_SIMD_SETS ${sets} CACHE INTERNAL "The instruction sets of this build")

set(options_avx2 -mavx2 -mfma)
set(options_avx512 -mavx512f -mavx512bw -mavx512vl -mfma)

# Sources that link wm_simd_<set> are compiled for that set.
foreach(set IN LISTS sets)
    string(TOUPPER ${set} upper)
    add_library(wm_simd_${set} INTERFACE)
    target_compile_definitions(wm_simd_${set} INTERFACE WM_SIMD_${upper} WM_SIMD_SUFFIX=${set})
    target_compile_options(wm_simd_${set} INTERFACE ${options_${set}} ${WM_KERNEL_SANITIZER_OPTIONS})
    if(set IN_LIST WM_IDLE_SETS)
        target_compile_options(wm_simd_${set} INTERFACE -O0 -fno-sanitize=all -DWM_SIMD_COMPACT)
    elseif(WM_SANITIZE) # with its checks in them, the unrolled loops take minutes to compile
        target_compile_options(wm_simd_${set} INTERFACE -DWM_SIMD_COMPACT)
    endif()
endforeach()

# wm_simd_sources(name file...)
#
# Adds the files to the library once for each set, as the objects <name>_<set>.
function(wm_simd_sources name)
    foreach(set IN LISTS WM_SIMD_SETS)
        wm_core_library(${name}_${set} ${ARGN})
        target_link_libraries(${name}_${set} PRIVATE wm_simd_${set})
    endforeach()
endfunction()
