# Language standards, warnings and sanitizers, for every target.

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Release, RelWithDebInfo or Debug" FORCE)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CUDA_STANDARD 17)
foreach(language C CXX CUDA)
    set(CMAKE_${language}_STANDARD_REQUIRED ON)
    set(CMAKE_${language}_EXTENSIONS OFF)
    set(CMAKE_${language}_VISIBILITY_PRESET hidden)
endforeach()
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_definitions(_GNU_SOURCE)

# A fused multiply-add rounds differently, and every back end must give the same bytes.
set(host_options -ffp-contract=off -Wall -Wextra -Wconversion -Wshadow -Wformat=2 -Wundef -Wvla)
set(c_options -Wstrict-prototypes -Wmissing-prototypes)
set(cuda_options --fmad=false -Xcompiler=-ffp-contract=off,-Wall,-Wextra)

if(SKBUILD) # a wheel should be small
    list(APPEND cuda_options -Xfatbin=-compress-all)
else()
    list(APPEND cuda_options -lineinfo)
endif()

if(WM_WERROR)
    list(APPEND host_options -Werror)
    list(APPEND cuda_options --Werror=all-warnings)
endif()

if(WM_SANITIZE)
    set(sanitizers ${WM_SANITIZE})
    if(sanitizers MATCHES "^(ON|on|1)$")
        set(sanitizers address,undefined)
    endif()
    list(APPEND host_options -fsanitize=${sanitizers} -fno-sanitize-recover=all -fno-omit-frame-pointer -g1
         -UNDEBUG)
    add_link_options(-fsanitize=${sanitizers})
    if(sanitizers MATCHES address) # it sees where a pointer leads, so UBSan need not check each use of one
        list(APPEND host_options -fno-sanitize=null,object-size,vptr)
    endif()
    # These keep every inlined temporary in memory, which makes kernels many times slower, to compile and to run.
    set(WM_KERNEL_SANITIZER_OPTIONS -fno-sanitize-address-use-after-scope -fno-sanitize=pointer-overflow)
endif()

add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:${host_options}>" "$<$<COMPILE_LANGUAGE:C>:${c_options}>"
                    "$<$<COMPILE_LANGUAGE:CUDA>:${cuda_options}>")
