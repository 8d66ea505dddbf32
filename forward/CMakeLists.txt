ohmlens_layer(forward
  SOURCES cholesky.cpp cross_sensitivities.cpp discretization.cpp field_response.cpp finite_elements.cpp
          forward_model.cpp profile_forward.cpp reciprocal_response.cpp simulate.cpp
          superposition.cpp wavenumbers.cpp
  PUBLIC ohmlens::meshes
  PRIVATE Boost::headers cholmod dealii)
