#pragma once

#include "ohmlens/app/settings.h"
#include "ohmlens/meshes/ground.h"

namespace ohmlens {

/// From Model/Layers or Model/Conductivity, of which exactly one must be set.
Ground true_ground(const Settings& settings, int time_step = 0);

}  // namespace ohmlens
