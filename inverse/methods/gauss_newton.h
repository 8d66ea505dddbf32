#pragma once

#include "ohmlens/inverse/methods/fit.h"
#include "ohmlens/inverse/noise/noise_model.h"

namespace ohmlens {

struct OccamOptions {
  NoiseOptions noise;
  std::optional<double> weight;  // of the prior; or else each step chooses it
};

/// All that the later steps depend on.
struct DescentState {
  enum class Stage { smooth, sharpening, sharp };

  Stage stage = Stage::smooth;
  int iterations = 0;
  int n_steps = 0;              // while sharpening all, and else the slow ones in a row
  double least_weight = 0;      // of the next step
  bool at_noise_level = false;  // or at the given weight
  bool are_all_sound = false;   // by a judgement near the end
  Vector x;
  Judgement judgement;
  Calibration calibration;
};

/// Lets a run go on from where another was stopped, and end with the same model.
struct Continuation {
  std::optional<DescentState> from;
  std::function<void(const DescentState&)> keep;  // after each report to the observer
  /// Hands over another misfit's evaluation at the first guess, whose solves may serve again.
  std::function<std::shared_ptr<MisfitEvaluation>()> take_evaluation;
};

/// Seeks the smoothest departure from `start` whose chi2 is between the aim and the target, by
/// Gauss-Newton steps on all readings. Each step chooses its own weight; see regularized_step.h.
///
/// After each step the readings are judged anew, which gives their weights and, where those were
/// only assumed, their errors; see noise_model.h.
/// The roughness is always that of the departure from `start`, but a `first_guess` may save steps.
///
/// With a `sharp` prior, such as the total variation, it then goes on with that one, by
/// iteratively reweighted least squares.
Fit gauss_newton(const Misfit& misfit, const Prior& prior, const Vector& start,
                 const FitStopping& stopping, const OccamOptions& options,
                 const FitObserver& observer, const Vector& first_guess = {},
                 const Continuation& continuation = {}, const PriorAt& sharp = {});

}  // namespace ohmlens
