#pragma once

#include <array>

#include "ohmlens/meshes/mesh.h"

namespace ohmlens {

/// Evenly spaced points, x fastest.
struct Raster {
  Position first;
  Position step;
  std::array<int, 3> counts;

  Index size() const { return Index{1} * counts[0] * counts[1] * counts[2]; }
  Position point(Index index) const {
    const Index row = index / counts[0];
    const Index level = row / counts[1];
    return first + step.cwiseProduct(Position(index % counts[0], row % counts[1], level));
  }
};

/// Points x cells: each vertex takes the mean of its cells, and each point lies between the
/// vertices of its own. The row of a point outside the mesh is empty.
SparseMatrix interpolation_onto(const Raster& raster, const Mesh& mesh);

}  // namespace ohmlens
