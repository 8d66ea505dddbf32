#pragma once

#include "ohmlens/inverse/prior/prior.h"
#include "ohmlens/inverse/prior/weight_choice.h"
#include "ohmlens/solver/conjugate_gradient.h"
#include "ohmlens/solver/objective.h"

namespace ohmlens {

struct RegularizedStep {
  Vector direction;
  double weight;
  double predicted_misfit;
  /// The goal was given up, since a closer fit would only model the readings' own scatter.
  bool at_noise_level;
  int cg_iterations;
};

/// The Gauss-Newton step for misfit + weight x penalty(departure), where `departure` is the model
/// less its reference. One preconditioned CG run serves all weights, among which choose_weight
/// decides.
RegularizedStep regularized_step(Evaluation& misfit, const Prior& prior, const Vector& departure,
                                 const StepGoal& goal);
/// The same for a prior of which only products with the covariance R^-1 are known.
RegularizedStep regularized_step(Evaluation& misfit, const LinearMap& covariance,
                                 const Vector& departure, const StepGoal& goal);

}  // namespace ohmlens
