#pragma once

#include <functional>
#include <memory>
#include <string>

#include "ohmlens/inverse/data/misfit.h"
#include "ohmlens/inverse/methods/convergence.h"
#include "ohmlens/inverse/noise/likelihood.h"
#include "ohmlens/inverse/prior/prior_options.h"
#include "ohmlens/solver/minimize.h"

namespace ohmlens {

/// The start (index 0) or an accepted step. What a method does not have is NaN.
struct FitIteration {
  int index = 0;
  double chi2 = missing;
  bool chi2_is_exact = true;  // or else estimated from a sample
  double weight = missing;    // of the roughness
  double step_length = missing;
  int cg_iterations = 0;
  std::size_t n_sources = 0;  // in the sample
  const Vector* x = nullptr;  // during the call, from the methods that fit all readings
};

using FitObserver = std::function<Control(const FitIteration&)>;

/// The last accepted model, whatever the outcome.
struct Fit {
  Outcome outcome;
  int iterations;
  Vector x;
  std::shared_ptr<MisfitEvaluation> misfit;  // of all readings at x
  std::vector<Index> outliers;               // readings that the fit set aside
  Vector level_set;                          // of each cell, if that was the prior
  std::optional<ErrorParts> error_parts;
  Vector errors;                 // of the readings, if the fit has estimated them
  std::vector<Index> unchecked;  // readings in use that the others cannot bear out
  /// How loosely the others predict a reading that is set aside, at worst and in errors.
  double widest_gap = 0;
  std::optional<PriorKind> refit_prior;  // if a refit has replaced the smooth model
};

/// With the fit's errors, and without its outliers.
inline Weighing weighing_of(const Fit& fit, const Misfit& misfit) {
  Weighing weighing{(misfit.whole().weights.array() > 0).cast<double>(), fit.errors};
  weighing.confidence(fit.outliers).setZero();
  return weighing;
}

}  // namespace ohmlens
