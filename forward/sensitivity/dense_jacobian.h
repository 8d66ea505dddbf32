#pragma once

#include "ohmlens/forward/sensitivity/response.h"

namespace ohmlens {

/// Readings x parameters, in double precision.
Matrix dense_jacobian(const System& system, const Protocol& protocol);

}  // namespace ohmlens
