#pragma once

#include "ohmlens/base/types.h"

// These take each reading's residual over its error, and NaN for a reading that is not used.

namespace ohmlens {

/// The variance of Gaussian residuals with the same median size: a chi2 that outliers cannot move.
double robust_chi2(const Vector& residuals);

/// Cauchy's weights, on the scale of the robust scatter or of `target_chi2`, whichever is larger.
Vector cauchy_weights(const Vector& residuals, double target_chi2);

}  // namespace ohmlens
