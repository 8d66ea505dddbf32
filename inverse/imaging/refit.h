#pragma once

#include "ohmlens/inverse/imaging/covariance.h"
#include "ohmlens/inverse/methods/fit.h"

namespace ohmlens {

/// A Gaussian belief about the unknowns, and a model to start from.
struct Belief {
  Vector mean;
  Covariance covariance;
  Vector first_guess;
};

/// All that its later steps depend on, beside the smooth fit.
struct RefitState {
  int belief = 0;   // how many have been given up
  int n_steps = 0;  // with this one
  int iterations = 0;
  Vector x;
  Calibration calibration;
};

/// Lets a refit go on from where another of the same smooth fit was stopped.
struct RefitContinuation {
  std::optional<RefitState> from;
  std::function<void(const RefitState&)> keep;  // after each report to the observer
};

/// Seeks other models that fit as well as a smooth one, with its errors and without its outliers.
/// Its steps count as further iterations of that fit.
class Refit {
 public:
  /// All but the fit must outlive it.
  Refit(const Misfit& misfit, Fit smooth, const FitStopping& stopping, const FitObserver& observer,
        const RefitContinuation& continuation);

  /// The one nearest to a belief. None if a few steps do not get there, or if they are stopped.
  std::optional<Fit> near(const Belief& belief);
  /// The fit that it was given, as the last iteration.
  Fit smooth_again();

 private:
  void report(const Fit& fit, FitIteration iteration);
  bool may_go_on() const;

  const Misfit& misfit_;
  const FitStopping& stopping_;
  const FitObserver& observer_;
  const RefitContinuation& continuation_;
  int n_beliefs_ = 0;
  Fit smooth_;               // it gives up its Jacobian, which may fill the memory
  Calibration calibration_;  // at the smooth model
  Weighing weighing_;
  double chi2_;
  double value_;
  Control control_ = Control::proceed;
};

}  // namespace ohmlens
