#pragma once

#include "ohmlens/inverse/fit.h"
#include "ohmlens/inverse/smoothness.h"
#include "ohmlens/solver/conjugate_gradient.h"

namespace ohmlens {

struct SubsampledOptions {
  ConjugateGradientOptions cg;
  std::uint64_t seed = 1;
};

/// Stabilized Gauss-Newton on a growing sample of the sources, after Roosta-Khorasani, van den Doel
/// and Ascher (2014). There is no penalty: truncating the smoothness-preconditioned CG regularizes.
/// After each step a fresh sample estimates chi2. Above the target the sample size doubles; below
/// it the exact chi2 is computed, and only that can end the run as converged.
Fit subsampled_gauss_newton(const Misfit& misfit, const Smoothness& smoothness, const Vector& start,
                            const FitStopping& stopping, const SubsampledOptions& options,
                            const FitObserver& observer);

}  // namespace ohmlens
