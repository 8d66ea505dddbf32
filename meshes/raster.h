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

/// Vertices x cells: each vertex takes the mean of its cells.
SparseMatrix vertex_means(const Mesh& mesh);

/// The same with weights that favour no side of the vertex, so that an even slope stays even on an
/// uneven mesh. They stay positive.
SparseMatrix balanced_vertex_means(const Mesh& mesh);

/// Points x vertices: each point lies between the corners of its cell. The row of a point outside
/// the mesh is empty.
SparseMatrix corner_weights_on(const Raster& raster, const Mesh& mesh);
SparseMatrix corner_weights_on(const std::vector<Position>& points, const Mesh& mesh);

/// Points x cells: from the plain means.
inline SparseMatrix interpolation_onto(const Raster& raster, const Mesh& mesh) {
  return corner_weights_on(raster, mesh) * vertex_means(mesh);
}

}  // namespace ohmlens
