#pragma once

#include <functional>

#include "ohmlens/base/types.h"

namespace ohmlens {

/// The stated errors count as much as this many readings. Otherwise a handful of readings could be
/// explained away as noise.
inline constexpr double trust_in_errors = 20;

/// What the weight of the roughness should achieve on the linearized problem.
struct StepGoal {
  double misfit;
  double least_weight = 0;
  Index n_readings =
      0;  // 0 where they are no sample of the noise, so that the evidence says nothing
  double target_chi2 = 1;
  double max_change = infinity;  // of any unknown; the weight rises until it holds
  double tolerance = 0.02;  // bounds the relative error of the model, in the norm of the roughness
  /// A misfit that is known to be within reach without fitting noise, whatever the evidence says.
  double safe_misfit = infinity;
};

/// The solution of the linearized problem for one weight.
struct Compromise {
  double misfit;
  double objective;        // with the weighted roughness
  double log_determinant;  // of I + R^-1 H / weight
};

struct ChosenWeight {
  double weight;
  bool at_noise_level;
};

/// The largest that meets the goal (the discrepancy principle), but not below the one that
/// maximizes the Bayesian evidence with the scale of the errors uncertain (Akaike's ABIC). `scale`
/// is about the largest eigenvalue of R^-1 H.
ChosenWeight choose_weight(const std::function<Compromise(double)>& at, double scale,
                           const StepGoal& goal);

}  // namespace ohmlens
