#pragma once

#include "ohmlens/inverse/fit.h"
#include "ohmlens/inverse/smoothness.h"

namespace ohmlens {

/// Seeks the smoothest departure from `start` whose chi2 is within 5% of the target, by
/// Gauss-Newton steps on all readings. Each step chooses its own weight; see regularized_step.h.
Fit gauss_newton(const Misfit& misfit, const Smoothness& smoothness, const Vector& start,
                 const Stopping& stopping, const Observer& observer);

}  // namespace ohmlens
