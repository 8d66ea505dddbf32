#pragma once

#include <Eigen/LU>

#include "ohmlens/meshes/mesh.h"

namespace ohmlens {

/// Of the corners of a simplex or box at a point; one is negative if it lies outside.
class CornerWeights {
 public:
  CornerWeights(const Mesh& mesh, int cell)
      : mesh_(mesh), origin_(mesh.vertices[mesh.cell(cell)[0]]) {
    Eigen::Matrix3d edges = Eigen::Matrix3d::Identity();
    for (int axis = 0; axis < mesh.dimension; ++axis) {
      edges.col(axis) =
          mesh.vertices[mesh.cell(cell)[mesh.is_simplicial() ? axis + 1 : 1 << axis]] - origin_;
    }
    inverse_ = edges.inverse();
  }

  bool is_positively_oriented() const { return !(inverse_.determinant() < 0); }

  Eigen::Matrix<double, 8, 1> at(const Position& point) const {
    Position local = inverse_ * (point - origin_);
    local.z() = mesh_.dimension == 3 ? local.z() : 0;
    Eigen::Matrix<double, 8, 1> weights = Eigen::Matrix<double, 8, 1>::Zero();
    if (mesh_.is_simplicial()) {
      weights.head<4>() << 1 - local.sum(), local;
      return weights;
    }
    for (int corner = 0; corner < 8; ++corner) {
      weights[corner] = 1;
      for (int axis = 0; axis < 3; ++axis) {
        weights[corner] *= (corner >> axis & 1) == 1 ? local[axis] : 1 - local[axis];
      }
    }
    return weights;
  }

 private:
  const Mesh& mesh_;
  Position origin_;
  Eigen::Matrix3d inverse_;
};

}  // namespace ohmlens
