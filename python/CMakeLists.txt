find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module Development.SABIModule)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind 3.1 CONFIG REQUIRED)

# With nanobind's own code in a package apart, one module serves every Python from 3.11 on.
file(GLOB sources CONFIGURE_DEPENDS bindings/*.cpp)
nanobind_add_module(_core NB_SUPPRESS_WARNINGS NOMINSIZE BACKEND_MODULE nanobind_backend
                    BACKEND_PYPI nanobind_backend STABLE_ABI_VERSION 3.11 ${sources})
target_link_libraries(_core PRIVATE ohmlens::app nlohmann_json::nlohmann_json)
target_compile_definitions(_core PRIVATE OHMLENS_VERSION="${PROJECT_VERSION}")
# Other modules must not call our copies of Eigen's functions, nor we theirs.
target_link_options(_core PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/module.map)
set(package ${CMAKE_CURRENT_BINARY_DIR}/ohmlens)
set_target_properties(_core PROPERTIES UNITY_BUILD ON LIBRARY_OUTPUT_DIRECTORY ${package}
                      INSTALL_RPATH "$ORIGIN/plug-ins")
add_dependencies(_core ohmlens)
nanobind_add_stub(core_stub MODULE _core OUTPUT ${package}/_core.pyi PYTHON_PATH ${package}
                  DEPENDS _core)

# The package as it is in the build folder.
file(MAKE_DIRECTORY ${package})
file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/ohmlens ohmlens/*.py)
foreach(module ${modules})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/ohmlens/${module} ${package}/${module} SYMBOLIC)
endforeach()
file(CREATE_LINK ${plug_in_folder} ${package}/plug-ins SYMBOLIC)

if(SKBUILD)
  install(TARGETS _core ohmlens DESTINATION ohmlens COMPONENT python)
  install(FILES ${package}/_core.pyi DESTINATION ohmlens COMPONENT python)
  install(PROGRAMS command.py DESTINATION ${SKBUILD_SCRIPTS_DIR} RENAME ohmlens COMPONENT python)
  option(OHMLENS_PORTABLE "Leave out the parts that need the machine's own MPI or CUDA" OFF)
  set(plug_ins cairo contours dealii gdal gif gmsh matio proj vtk workbook)
  if(NOT OHMLENS_PORTABLE)
    list(APPEND plug_ins mpi petsc cuda)
  endif()
  foreach(name ${plug_ins})
    if(TARGET ${name}_plug_in)
      install(TARGETS ${name}_plug_in DESTINATION ohmlens/plug-ins COMPONENT python)
    endif()
  endforeach()
endif()
