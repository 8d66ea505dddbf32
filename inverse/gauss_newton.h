#pragma once

#include "ohmlens/inverse/fit.h"
#include "ohmlens/inverse/smoothness.h"

namespace ohmlens {

enum class Outliers { keep, set_aside };

/// Seeks the smoothest departure from `start` whose chi2 is within 5% of the target, by
/// Gauss-Newton steps on all readings. Each step chooses its own weight; see regularized_step.h.
///
/// If that stalls with residuals far beyond the common scatter, a fit with Cauchy's weights tells
/// the outliers from the readings that they had dragged along, and a last fit leaves them out.
/// The roughness is always that of the departure from `start`, but a `first_guess` may save steps.
Fit gauss_newton(const Misfit& misfit, const Smoothness& smoothness, const Vector& start,
                 const FitStopping& stopping, Outliers outliers, const FitObserver& observer,
                 const Vector& first_guess = {});

}  // namespace ohmlens
