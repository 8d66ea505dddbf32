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

/// Seeks other models that fit as well as a smooth one, with its errors and without its outliers.
/// Its steps count as further iterations of that fit.
class Refit {
 public:
  /// All but the fit must outlive it.
  Refit(const Misfit& misfit, Fit smooth, const FitStopping& stopping, const FitObserver& observer);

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
  Fit smooth_;  // it gives up its Jacobian, which may fill the memory
  Weighing weighing_;
  double chi2_;
  double value_;
  Control control_ = Control::proceed;
};

}  // namespace ohmlens
