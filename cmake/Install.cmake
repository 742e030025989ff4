# What `cmake --install` and `pip install` put in place. Both can be moved afterwards.

if(SKBUILD)
    # The executable itself goes on PATH, so no interpreter starts before it. The library goes to
    # libexec/warpmatch/ under the same prefix, as one file, since a wheel holds no links.
    # `pip install --target` would drop a directory named lib.
    set_property(TARGET warpmatch PROPERTY VERSION)
    set(private libexec/warpmatch)
    install(TARGETS warpmatch LIBRARY DESTINATION ${SKBUILD_DATA_DIR}/${private} NAMELINK_SKIP)
    install(TARGETS warpmatch_cli DESTINATION ${SKBUILD_SCRIPTS_DIR})
    install(TARGETS warpmatch_python LIBRARY DESTINATION warpmatch)
    install(DIRECTORY share DESTINATION ${SKBUILD_DATA_DIR})

    # The executable and the extension both find it after `pip install --target`, and in the unzipped wheel, which
    # is where auditwheel looks. The extension also finds it from lib/python3.N/site-packages/warpmatch/.
    set(unzipped warpmatch-${SKBUILD_PROJECT_VERSION_FULL}.data/data/${private})
    set_property(TARGET warpmatch_cli PROPERTY INSTALL_RPATH $ORIGIN/../${private} $ORIGIN/../data/${private})
    set_property(TARGET warpmatch_python PROPERTY INSTALL_RPATH
                 $ORIGIN/../${private} $ORIGIN/../${unzipped} $ORIGIN/../../../../${private})

    if(WM_NOTICES) # a directory with the licences of what is linked in
        install(DIRECTORY ${WM_NOTICES}/ DESTINATION ${SKBUILD_METADATA_DIR}/licenses/bundled)
    endif()
    return()
endif()

file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(warpmatch_cli PROPERTIES INSTALL_RPATH $ORIGIN/${bin_to_lib})
install(TARGETS warpmatch_cli)
install(DIRECTORY include/warpmatch TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)
install(DIRECTORY share/man/ TYPE MAN)
install(DIRECTORY share/bash-completion share/fish share/zsh TYPE DATA)

# ---- The CMake package ----

set(package_directory ${CMAKE_INSTALL_LIBDIR}/cmake/warpmatch)
foreach(library warpmatch warpmatch_static)
    install(TARGETS ${library} EXPORT ${library}-targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
    install(EXPORT ${library}-targets NAMESPACE warpmatch:: DESTINATION ${package_directory})
endforeach()

include(CMakePackageConfigHelpers)
configure_package_config_file(cmake/warpmatch-config.cmake.in package/warpmatch-config.cmake
                              INSTALL_DESTINATION ${package_directory} NO_SET_AND_CHECK_MACRO)
write_basic_package_version_file(package/warpmatch-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/package/warpmatch-config.cmake
              ${PROJECT_BINARY_DIR}/package/warpmatch-config-version.cmake cmake/Findzstd.cmake
        DESTINATION ${package_directory})

# ---- pkg-config ----

file(RELATIVE_PATH lib_to_include ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
set(cuda_link_flags "")
if(WM_HAVE_CUDA)
    set(cuda_link_flags "-L${CUDAToolkit_LIBRARY_DIR} -lcudart_static -lstdc++ -ldl -lrt")
endif()
configure_file(cmake/warpmatch.pc.in package/warpmatch.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/package/warpmatch.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
