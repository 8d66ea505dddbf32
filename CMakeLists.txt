include(${CMAKE_CURRENT_LIST_DIR}/cmake/Toolchain.cmake)
cmake_minimum_required(VERSION 4.4)
project(ohmlens VERSION 0.1.0 LANGUAGES C CXX)
include(cmake/Toolchain.cmake)  # now that the compiler is known

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
option(OHMLENS_TESTS "Build the tests" ON)
option(OHMLENS_OPTIMIZERS_ONLY "Build only the optimizers and the learning objectives" OFF)
option(OHMLENS_PYTHON "Build the Python package" OFF)

# Strict ISO mode would otherwise forbid fused multiply-adds in the AVX2 kernels, and
# position-independent code would keep our functions from being inlined.
set(options -Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers
            -ffp-contract=fast -fopenmp-simd -fno-semantic-interposition)
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:${options}>")
# Each library that is loaded for nothing adds to the start-up time.
add_link_options(LINKER:--as-needed)
# Python may have loaded an older C++ library, which must not mix with ours.
if(SKBUILD)
  add_link_options(-static-libstdc++ LINKER:--exclude-libs,libstdc++.a)
  # It calls a few functions that Debian 12's shared libgcc lacks. The unwinder stays the shared one.
  set(CMAKE_CXX_STANDARD_LIBRARIES "-l:libstdc++.a -lgcc")
endif()
# Or CMake would pad the run paths with empty entries, which mean the current folder.
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)

include(GNUInstallDirs)
include(cmake/Layer.cmake)

include(cmake/OptimizerDependencies.cmake)
foreach(layer base device solver learning)
  add_subdirectory(${layer})
endforeach()
if(OHMLENS_OPTIMIZERS_ONLY)
  return()
endif()

include(cmake/Dependencies.cmake)
include(cmake/BuildDependencies.cmake)
include(cmake/MendedHeaders.cmake)
foreach(layer survey meshes forward inverse study output app)
  add_subdirectory(${layer})
endforeach()
add_subdirectory(packaging)
if(OHMLENS_PYTHON)
  add_subdirectory(python)
endif()

if(OHMLENS_TESTS)
  set(CMAKE_INSTALL_RPATH ${plug_in_folder})
  enable_testing()
  add_subdirectory(experiments)
  add_subdirectory(tests)
endif()
