cmake_minimum_required(VERSION 3.25)
project(ohmlens VERSION 0.1.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
option(OHMLENS_TESTS "Build the tests" ON)
option(OHMLENS_OPTIMIZERS_ONLY "Build only the optimizers and the learning objectives" OFF)

# Strict ISO mode would otherwise forbid fused multiply-adds in the AVX2 kernels.
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers
                    -ffp-contract=fast -fopenmp-simd)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  add_compile_options(-Wno-restrict)  # false alarms in std::string's operator+
endif()
# Each library that is loaded for nothing adds to the start-up time.
add_link_options(LINKER:--as-needed)

include(cmake/Layer.cmake)

include(GNUInstallDirs)
include(cmake/OptimizerDependencies.cmake)
foreach(layer base solver learning)
  add_subdirectory(${layer})
endforeach()
if(OHMLENS_OPTIMIZERS_ONLY)
  return()
endif()

include(cmake/Dependencies.cmake)
include(cmake/ProgramDependencies.cmake)
foreach(layer survey meshes forward inverse app)
  add_subdirectory(${layer})
endforeach()
add_subdirectory(packaging)

if(OHMLENS_TESTS)
  enable_testing()
  add_subdirectory(experiments)
  add_subdirectory(tests)
endif()
