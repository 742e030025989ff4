add_library(wm_cpu_checks STATIC cases.c small.c sweep.c)
target_link_libraries(wm_cpu_checks PUBLIC wm_samples wm_reference wm_internal)
wm_add_simd_tests(NAME cpu KERNELS kernels.c LIBRARIES wm_cpu_checks)

# The library has the kernels of the real instruction sets.
if(TARGET cpu_simde_kernels)
    set(kernels ${PROJECT_SOURCE_DIR}/src/align/cpu)
    target_sources(cpu_simde_kernels PRIVATE ${kernels}/small/group.c ${kernels}/small/kernel.c
                                             ${kernels}/sweep_kernel.c)
endif()
