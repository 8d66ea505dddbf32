#pragma once

#include "ohmlens/forward/forward_model.h"
#include "ohmlens/survey/protocol.h"

namespace ohmlens {

/// The readings alone, by the fewest solves. No fields are kept, so it needs little memory.
Vector simulate(const ForwardModel& model, const Protocol& protocol, const Vector& conductivity);

}  // namespace ohmlens
