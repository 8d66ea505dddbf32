#pragma once

#include "ohmlens/forward/layers/layered_earth.h"
#include "ohmlens/inverse/inverse_problem.h"
#include "ohmlens/inverse/methods/fit.h"

namespace ohmlens {

/// The fewest layers that the readings call for, and others that fit them as well.
struct FewLayers {
  Layers best;
  double chi2 = missing;
  /// For each resistivity and depth, those in which it is lowest and highest.
  std::vector<Layers> equivalents;
  Layers lowest;  // each entry over all of these
  Layers highest;
};

/// Starts from the `smooth` fit of a layered problem, whose readings have its errors and outliers.
FewLayers fit_few_layers(const InverseProblem& problem, const Fit& smooth);

}  // namespace ohmlens
