#pragma once

#include "ohmlens/solver/iterate.h"
#include "ohmlens/solver/linear_model.h"
#include "ohmlens/solver/penalty.h"

namespace ohmlens {

/// Whether a linear model's value is within `gain` of its minimum, which a small gradient does not
/// show where features are unscaled or collinear. `residual` is the gradient, or the proximal
/// residual. The ridge bounds the gain by |g|^2 / (2 ridge); failing that it is Newton's g'H^-1 g /
/// 2 on the coordinates that the penalty leaves free.
bool is_within(double gain, const LinearModel& model, const Iterate& at, const Vector& residual,
               const Penalty& penalty);

}  // namespace ohmlens
