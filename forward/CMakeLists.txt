ohmlens_layer(forward
  SOURCES block_jacobian.cpp cholesky.cpp cross_sensitivities.cpp discretization.cpp
          field_response.cpp finite_elements.cpp forward_model.cpp petsc_solver.cpp ranks.cpp
          reciprocal_response.cpp simulate.cpp site_forward.cpp split_response.cpp superposition.cpp
          sweeps.cpp transfer.cpp wavenumbers.cpp
  PUBLIC ohmlens::meshes
  PRIVATE Boost::headers cholmod dealii PkgConfig::petsc)
