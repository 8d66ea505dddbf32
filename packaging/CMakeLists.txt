include(CMakePackageConfigHelpers)

install(TARGETS installed_program COMPONENT program)
# Debian 12's own C++ library is older than the compiler's, so the program brings that one along.
foreach(library libstdc++.so.6 libgcc_s.so.1)
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=${library}
                  OUTPUT_VARIABLE path OUTPUT_STRIP_TRAILING_WHITESPACE)
  set(stripped ${CMAKE_CURRENT_BINARY_DIR}/${library})
  execute_process(COMMAND ${CMAKE_STRIP} --strip-unneeded -o ${stripped} ${path}
                  COMMAND_ERROR_IS_FATAL ANY)
  install(FILES ${stripped} DESTINATION ${installed_plug_in_folder} COMPONENT program)
endforeach()
install(FILES ohmlens.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 COMPONENT program)
install(FILES ohmlens.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions
        RENAME ohmlens COMPONENT program)
install(FILES ../README.md ../CHANGELOG.md ../LICENSE TYPE DOC COMPONENT program)
install(DIRECTORY ../docs ../experiments TYPE DOC COMPONENT program
        REGEX "__pycache__|-result$|/gpu$|/peers$" EXCLUDE)

set(config_folder ${CMAKE_INSTALL_LIBDIR}/cmake/ohmlens)
function(install_layers export)
  foreach(layer ${ARGN})
    install(TARGETS ohmlens_${layer} EXPORT ${export} ARCHIVE COMPONENT libraries
            INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
    install(DIRECTORY ../${layer} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/ohmlens
            COMPONENT libraries FILES_MATCHING PATTERN "*.h")
  endforeach()
  install(EXPORT ${export} NAMESPACE ohmlens:: DESTINATION ${config_folder} COMPONENT libraries)
endfunction()
# A user's program finds the plug-ins and the C++ library where they are installed.
target_link_options(ohmlens_base INTERFACE
  "$<INSTALL_INTERFACE:LINKER:-rpath,$<INSTALL_PREFIX>/${installed_plug_in_folder}>")
install_layers(OptimizerTargets base device solver learning)
install_layers(InverseTargets survey meshes forward inverse study output)
write_basic_package_version_file(ohmlensConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ohmlensConfig.cmake ${CMAKE_CURRENT_BINARY_DIR}/ohmlensConfigVersion.cmake
              ../cmake/OptimizerDependencies.cmake ../cmake/Dependencies.cmake
        DESTINATION ${config_folder} COMPONENT libraries)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The ohmlens developers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "resistivity and impedance tomography (ERT and EIT)")
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_ENABLE_COMPONENT_DEPENDS ON)
set(CPACK_COMPONENT_LIBRARIES_DEPENDS program)
set(CPACK_DEBIAN_PROGRAM_PACKAGE_NAME ohmlens)
set(CPACK_DEBIAN_PROGRAM_DESCRIPTION
    "Recovers the conductivity of the ground, a tank or a body from electrode measurements.")
# PETSc's solvers start MPI even on one rank.
set(CPACK_DEBIAN_PROGRAM_PACKAGE_DEPENDS "openmpi-bin")
set(CPACK_DEBIAN_PROGRAM_PACKAGE_SUGGESTS paraview)
set(CPACK_DEBIAN_LIBRARIES_PACKAGE_NAME libohmlens-dev)
set(CPACK_DEBIAN_LIBRARIES_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_LIBRARIES_DESCRIPTION "The static C++ libraries and their headers.")
set(CPACK_DEBIAN_LIBRARIES_PACKAGE_DEPENDS
    "libboost-dev, libeigen3-dev, libopenblas-dev, libtbb-dev, pkg-config")
set(CPACK_DEBIAN_LIBRARIES_PACKAGE_RECOMMENDS
    "libmetis-dev, libmpfr-dev, libmuparser-dev, libsuitesparse-dev")
set(CPACK_COMPONENT_CUDA_DEPENDS program)
set(CPACK_DEBIAN_CUDA_PACKAGE_NAME ohmlens-cuda)
set(CPACK_DEBIAN_CUDA_DESCRIPTION "The plug-in for --device cuda. It needs the CUDA 13 libraries.")
set(CPACK_DEBIAN_CUDA_PACKAGE_SHLIBDEPS OFF)  # those come in many ways, and not from Debian 12
include(CPack)
