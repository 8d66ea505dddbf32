#pragma once

#include <cstdint>

#include "ohmlens/inverse/fit.h"
#include "ohmlens/inverse/smoothness.h"
#include "ohmlens/inverse/source_sampler.h"
#include "ohmlens/solver/conjugate_gradient.h"

namespace ohmlens {

/// Which bound gives the checks their sample sizes, in place of the size that is fitted.
enum class Guarantees { none, tight, loose };

struct SubsampledOptions {
  /// The checks take the same kind, but random signs in place of tsvd.
  SourceSampling sources = SourceSampling::subset;
  /// Whether the sample doubles after a step that does not help a fresh one (Algorithm 2), or after
  /// each that leaves a fresh one above the target (Algorithm 1).
  bool cross_validates = false;
  /// With guarantees, a step is cross-validated at (epsilon, delta) = (0.05, 0.3), and then checked
  /// against the target at (0.1, 0.3) and at (0.1, 0.1), with Gaussian mixtures.
  Guarantees guarantees = Guarantees::none;
  /// From 1 to 8. The bits of variant - 1, from the highest, make those three tests lenient: they
  /// then fail only what is sure to be bad, instead of passing only what is sure to be good.
  int variant = 1;
  ConjugateGradientOptions cg = {};
  double max_change = 1;  // of any unknown in a step; a small sample would pull too far
  std::uint64_t seed = 1;
};

/// Stabilized Gauss-Newton on a growing sample of the sources (Roosta-Khorasani, van den Doel,
/// Szekely and Ascher). There is no penalty: cutting off the Laplacian-preconditioned CG
/// regularizes. It converges only on the exact misfit, at or below the target.
///
/// Mixtures need a `table`; without one, subsets stand in. Unless it is exact, subsets make the
/// checks.
Fit subsampled_gauss_newton(const Misfit& misfit, const DataTable* table,
                            const Smoothness& smoothness, const Vector& start,
                            const FitStopping& stopping, const SubsampledOptions& options,
                            const FitObserver& observer);

}  // namespace ohmlens
