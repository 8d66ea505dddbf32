ohmlens_layer(inverse
  SOURCES appraisal.cpp completion.cpp data_table.cpp experiment.cpp gauss_newton.cpp knowledge.cpp
          level_set.cpp linearization.cpp memory_plan.cpp misfit.cpp outliers.cpp parameter_map.cpp
          polarization.cpp regularized_step.cpp resolution.cpp roughness.cpp segmentation.cpp
          sketch_model.cpp sketched_gauss_newton.cpp smoothness.cpp source_sampler.cpp
          subsampled_gauss_newton.cpp suite_inversion.cpp synthetic.cpp uniform_tank.cpp
  PUBLIC ohmlens::forward ohmlens::solver)
