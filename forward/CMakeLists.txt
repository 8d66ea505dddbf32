ohmlens_layer(forward
  SOURCES block.cpp block_jacobian.cpp cholesky.cpp cross_sensitivities.cpp discretization.cpp
          elimination.cpp field_response.cpp finite_elements.cpp forward_model.cpp
          jacobian_tiles.cpp linear_solver.cpp panels.cpp patch_pattern.cpp petsc_solver.cpp
          ranks.cpp reciprocal_response.cpp simulate.cpp site_forward.cpp split_response.cpp
          superposition.cpp sweeps.cpp symbolic.cpp system.cpp transfer.cpp wavenumbers.cpp
  PUBLIC ohmlens::meshes ohmlens::solver
  PRIVATE Boost::headers cholmod dealii PkgConfig::petsc)
