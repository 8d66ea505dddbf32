ohmlens_layer(forward
  PUBLIC ohmlens::meshes ohmlens::solver
  PRIVATE cholmod metis)
ohmlens_plug_in(elements/dealii_plug_in.cpp ohmlens::forward dealii)
ohmlens_plug_in(linear/petsc_plug_in.cpp ohmlens::forward PkgConfig::petsc)
ohmlens_plug_in(mpi_plug_in.cpp ohmlens::forward PkgConfig::mpi)
