ohmlens_layer(solver
  SOURCES catalogue.cpp compact_matrix.cpp conjugate_gradient.cpp data_matrix.cpp
          data_matrix_gram.cpp descent.cpp epochs.cpp function_objective.cpp hessian_sampling.cpp
          iterate.cpp lanczos.cpp large_matrix.cpp line_search.cpp loop.cpp matrix_inversion.cpp
          objective.cpp penalty.cpp preconditioner.cpp proximal_model.cpp remaining_gain.cpp
          sample.cpp secant.cpp sketch.cpp subproblem.cpp trace.cpp methods/block_bfgs.cpp
          methods/first_order.cpp methods/lbfgs.cpp methods/multibatch_lbfgs.cpp methods/newton.cpp
          methods/non_convex.cpp methods/proximal_newton.cpp methods/quasi_newton.cpp
          methods/rbfgs.cpp methods/res.cpp methods/sdna.cpp methods/semismooth_newton.cpp
          methods/sqn.cpp methods/stochastic_newton.cpp methods/subspace.cpp
  PUBLIC ohmlens::base)
