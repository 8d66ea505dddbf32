#pragma once

#include "ohmlens/solver/function_objective.h"

namespace ohmlens {

/// With central differences for a missing gradient, and for missing Hessian products. A gradient
/// then costs two values for each unknown.
Functions with_differences(Functions functions);

}  // namespace ohmlens
