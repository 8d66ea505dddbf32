#pragma once

#include <functional>
#include <memory>
#include <string>

#include "ohmlens/inverse/misfit.h"

namespace ohmlens {

struct Stopping {
  double target_chi2 = 1;
  int max_iterations = 60;
};

/// The start (index 0) or an accepted step. What a method does not have is NaN.
struct Iteration {
  int index = 0;
  double chi2 = missing;
  bool chi2_is_exact = true;  // or else estimated from a sample or from the median residual
  double weight = missing;    // of the roughness
  double step_length = missing;
  int cg_iterations = 0;
  std::size_t n_sources = 0;  // in the sample
};

enum class Control { proceed, stop };
using Observer = std::function<Control(const Iteration&)>;

enum class Status { converged, stalled, budget, interrupted };

/// Why an inversion ended.
struct Outcome {
  Status status;
  std::string reason;
};

/// The last accepted model, whatever the outcome.
struct Fit {
  Outcome outcome;
  int iterations;
  Vector x;
  std::unique_ptr<MisfitEvaluation> misfit;  // of all readings at x
  std::vector<Index> outliers;               // readings that the fit set aside
};

/// The end that the observer or the iteration limit calls for, if any.
inline std::optional<Outcome> forced_end(Control control, int iterations,
                                         const Stopping& stopping) {
  if (control == Control::stop) {
    return Outcome{Status::interrupted, "the run was interrupted"};
  }
  if (iterations >= stopping.max_iterations) {
    return Outcome{Status::budget, "the iteration limit was reached"};
  }
  return std::nullopt;
}

}  // namespace ohmlens
