# Other libraries' optimizers on our objectives, for a test and a benchmark.
find_path(ROL_INCLUDE_DIR ROL_Objective.hpp PATH_SUFFIXES trilinos REQUIRED)

ohmlens_layer(peers
  SOURCES rol.cpp tao.cpp
  PUBLIC ohmlens::solver
  PRIVATE PkgConfig::petsc ${dealii_dependencies})
target_include_directories(ohmlens_peers SYSTEM PRIVATE ${ROL_INCLUDE_DIR})

add_executable(time_to_gap time_to_gap.cpp)
target_link_libraries(time_to_gap PRIVATE ohmlens::learning ohmlens::peers)
set_target_properties(time_to_gap PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
