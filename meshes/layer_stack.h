#pragma once

#include "ohmlens/meshes/site_domain.h"

namespace ohmlens {

/// Level layers as a stack of rectangles, the last of which stands for the half-space. They thicken
/// with the distance from the electrodes, and are cut at the given depths too.
Domain layered_domain(const Site& site, const Survey& survey, const MeshOptions& options,
                      const std::vector<double>& cuts = {});

/// The depths between the rectangles of such a stack.
Vector interfaces_of(const Mesh& stack);

/// Where a sounding's MN is widened, the ground at the new stakes may shift all later readings.
/// Overlaps that disagree show that. The longest MN feels such ground least, and stays.
Shifts shifts_of(const Survey& survey);

}  // namespace ohmlens
