#pragma once

#include "ohmlens/output/figures/sections.h"
#include "ohmlens/output/views/opened_result.h"

namespace ohmlens {

/// Cut as the options ask, with their logs, interfaces and labels.
Sections sections_in_view(const OpenedResult& result, const ViewOptions& options, Remarks& remarks);

/// Evenly along an upright section: the distances that it shows, and those points of the mesh.
std::pair<Vector, std::vector<Position>> points_along(const Section& section);

}  // namespace ohmlens
