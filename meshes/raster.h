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
    return first + step.cwiseProduct(Position(index % counts[0], index / counts[0] % counts[1],
                                              index / counts[0] / counts[1]));
  }
};

/// Points x cells: each vertex takes the mean of its cells, and each point lies between the
/// vertices of its own. The row of a point outside the mesh is empty.
SparseMatrix interpolation_onto(const Raster& raster, const Mesh& mesh);

}  // namespace ohmlens
