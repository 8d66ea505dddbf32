#pragma once

#include <functional>
#include <memory>
#include <string>

#include "ohmlens/inverse/misfit.h"
#include "ohmlens/solver/minimize.h"

namespace ohmlens {

struct FitStopping {
  double target_chi2 = 1;
  int max_iterations = 60;
  // Of gauss_newton.
  double aim = 1;           // a share of the target, for as far as the evidence allows
  double tolerance = 0.05;  // of chi2 beyond the range from the aim to the target
  double max_scatter = 1;   // a multiple of the target that counts as met, if the rest is noise
  double least_reduction = 0.05;  // the share of the misfit below which no step aims
};

/// The start (index 0) or an accepted step. What a method does not have is NaN.
struct FitIteration {
  int index = 0;
  double chi2 = missing;
  bool chi2_is_exact = true;  // or else estimated from a sample or from the median residual
  double weight = missing;    // of the roughness
  double step_length = missing;
  int cg_iterations = 0;
  std::size_t n_sources = 0;  // in the sample
  const Vector* x = nullptr;  // during the call, from the methods that fit all readings
};

using FitObserver = std::function<Control(const FitIteration&)>;

enum class Status { converged, stalled, budget, interrupted };

/// Why an inversion ended.
struct Outcome {
  Status status;
  std::string reason;
};

inline Outcome rule_is_met() {
  return {Status::converged, "the misfit of all readings meets the stopping rule"};
}

inline Outcome outcome_of(StopReason reason) {
  switch (reason) {
    case StopReason::converged:
      return {Status::converged, describe(reason)};
    case StopReason::no_progress:
    case StopReason::not_finite:
      return {Status::stalled, describe(reason)};
    case StopReason::observer:
      return {Status::interrupted, describe(reason)};
    default:
      return {Status::budget, describe(reason)};
  }
}

/// The last accepted model, whatever the outcome.
struct Fit {
  Outcome outcome;
  int iterations;
  Vector x;
  std::shared_ptr<MisfitEvaluation> misfit;  // of all readings at x
  std::vector<Index> outliers;               // readings that the fit set aside
  Vector level_set;                          // of each cell, if that was the prior
};

/// The end that the observer or the iteration limit calls for, if any.
inline std::optional<Outcome> forced_end(Control control, int iterations,
                                         const FitStopping& stopping) {
  if (control == Control::stop) {
    return outcome_of(StopReason::observer);
  }
  if (iterations >= stopping.max_iterations) {
    return outcome_of(StopReason::max_iterations);
  }
  return std::nullopt;
}

}  // namespace ohmlens
