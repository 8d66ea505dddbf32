#pragma once

#include "ohmlens/meshes/mesh.h"

namespace ohmlens {

/// A point as a weighted mean of the corners of a simplex.
struct MeshPoint {
  int cell = -1;
  Eigen::Vector4d weights = Eigen::Vector4d::Zero();
  double distance = infinity;  // from the point that was asked for, if that is outside the mesh
};

/// For each cell: the point that is nearest to its centre.
std::vector<int> nearest_to_cells(const Mesh& mesh, const std::vector<Position>& points);

std::vector<MeshPoint> locate(const Mesh& mesh, const std::vector<Position>& points);

}  // namespace ohmlens
