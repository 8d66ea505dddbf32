ohmlens_layer(base
  SOURCES dense.cpp memory.cpp parallel.cpp random.cpp statistics.cpp text_file.cpp
  PUBLIC Eigen3::Eigen fmt::fmt PkgConfig::openblas
  PRIVATE Boost::headers TBB::tbb)
target_compile_features(ohmlens_base PUBLIC cxx_std_20)
# OpenBLAS picks its kernels at run time; Eigen's own are fixed by the compiler flags.
target_compile_definitions(ohmlens_base
  PUBLIC EIGEN_USE_BLAS EIGEN_MAX_ALIGN_BYTES=64 EIGEN_MAX_STATIC_ALIGN_BYTES=16)
