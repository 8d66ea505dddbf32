ohmlens_layer(solver
  SOURCES conjugate_gradient.cpp lanczos.cpp line_search.cpp sample.cpp
  PUBLIC ohmlens::base)
