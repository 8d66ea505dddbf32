#pragma once

#include "ohmlens/inverse/imaging/image_grid.h"
#include "ohmlens/inverse/methods/fit.h"

namespace ohmlens {

/// What the network sees of a smooth fit. It sees no readings, so it serves any array.
struct NetworkInputs {
  Matrix channels;  // pixels x channels
  Vector smooth;    // the image of the fit's log conductivity
  double scale;     // how much that varies; the unit of the network's outputs
};

/// The fit's unknowns must be the log conductivities of the mesh's cells. The channels that
/// take long stay NaN if `is_of_use` denies the others.
NetworkInputs network_inputs(const ImageGrid& grid, const Mesh& mesh, const Fit& smooth,
                             const std::function<bool(const Matrix&)>& is_of_use = {});

}  // namespace ohmlens
