#pragma once

#include <functional>

#include "ohmlens/meshes/mesh.h"

namespace ohmlens {

/// Everything geometric that a forward model needs.
struct Domain {
  Mesh forward_mesh;
  /// The region of interest. Cells of the forward mesh nest in its cells or lie outside it.
  Mesh parameter_mesh;
  /// For each forward cell: the parameter cell that holds it, or the nearest one.
  std::vector<int> parameter_of_cell;
  /// For each electrode: its vertex of the forward mesh, or -1 if no reading uses it.
  std::vector<int> electrode_vertices;
  /// Whether a boundary point lies where the mesh cuts off endless ground. Empty for a closed body.
  /// No current crosses the rest of the boundary.
  std::function<bool(const Position&)> is_far;
  /// Where the sources appear to be, seen from the far boundary.
  Position centre = Position::Zero();
};

}  // namespace ohmlens
