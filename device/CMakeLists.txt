ohmlens_layer(device PUBLIC ohmlens::base)

option(OHMLENS_CUDA "Build the CUDA plug-in if the toolkit is there" ON)
if(OHMLENS_CUDA)
  find_package(CUDAToolkit 13 QUIET)
  # nvcc 13 refuses GCC 16.
  find_program(CMAKE_CUDA_HOST_COMPILER g++-12)
endif()
if(NOT OHMLENS_CUDA OR NOT CUDAToolkit_FOUND OR NOT CMAKE_CUDA_HOST_COMPILER)
  message(STATUS "No CUDA plug-in: it needs the CUDA 13 toolkit and g++-12")
  return()
endif()

set(CMAKE_CUDA_COMPILER ${CUDAToolkit_NVCC_EXECUTABLE})
if(NOT CMAKE_CUDA_ARCHITECTURES)
  # The driver compiles the first for any other card, once.
  set(CMAKE_CUDA_ARCHITECTURES 75-virtual 80-real 90-real)
endif()
enable_language(CUDA)
set(CMAKE_CUDA_STANDARD 20)
set(CMAKE_CUDA_IMPLICIT_LINK_DIRECTORIES "")  # they hold GCC 12's older C++ library

add_library(cuda_kernels OBJECT cuda/launch.cu)
target_include_directories(cuda_kernels PRIVATE ${PROJECT_BINARY_DIR}/include/device)
target_compile_options(cuda_kernels PRIVATE --expt-relaxed-constexpr)

set(plug_in_component cuda)  # so that only its package needs the CUDA libraries
ohmlens_plug_in(cuda/cuda_plug_in.cpp ohmlens::device cuda_kernels CUDA::cublas CUDA::cusparse
                CUDA::cusolver CUDA::cudart_static)
cmake_path(GET CUDA_cublas_LIBRARY PARENT_PATH cuda_libraries)
set_target_properties(cuda_plug_in PROPERTIES LINKER_LANGUAGE CXX INSTALL_RPATH ${cuda_libraries})
