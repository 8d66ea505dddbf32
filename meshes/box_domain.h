#pragma once

#include "ohmlens/meshes/domain.h"

namespace ohmlens {

/// The closed unit square or cube, with `cells_per_side` parameter cells along each side and each
/// of them divided `subdivisions` times along each axis. Electrodes must lie on vertices.
Domain box_domain(int dimension, int cells_per_side, int subdivisions,
                  const std::vector<Position>& electrodes);

}  // namespace ohmlens
