#pragma once

#include "ohmlens/solver/function_objective.h"
#include "ohmlens/solver/penalty.h"

namespace ohmlens {

/// With central differences for a missing gradient, and for missing Hessian products. A gradient
/// then costs two values for each unknown. At the penalty's bounds they are one-sided.
Functions with_differences(Functions functions, const Penalty& penalty = {});

}  // namespace ohmlens
