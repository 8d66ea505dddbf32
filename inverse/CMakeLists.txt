ohmlens_layer(inverse
  SOURCES appraisal.cpp experiment.cpp gauss_newton.cpp misfit.cpp outliers.cpp
          parameter_map.cpp regularized_step.cpp smoothness.cpp subsampled_gauss_newton.cpp synthetic.cpp
  PUBLIC ohmlens::forward ohmlens::solver)
