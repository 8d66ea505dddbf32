#pragma once

#include "ohmlens/forward/forward_model.h"
#include "ohmlens/forward/sensitivity/cell_tree.h"
#include "ohmlens/forward/superposition.h"

namespace ohmlens {

/// Of a TreeJacobian; few surveys need more.
inline constexpr double tree_bytes_per_reading = 10'000;

/// The Jacobian of a coarse model or of its exact one, compressed on the CellTree of the
/// parameters. Where a reading's sensitivity is all but linear across a node, it hands its four
/// moments to the parent. Elsewhere, as near its electrodes, it stays as a row of that node. Each
/// MPI rank holds the terms of its subdomain.
class TreeJacobian {
 public:
  /// The fields are of unit currents at `sources`, and each pattern is a pole or a dipole of them.
  /// The model must outlive it.
  TreeJacobian(const ForwardModel& model, const Vector& conductivity, const Protocol& protocol,
               const SparseMatrix& sources, const Fields& fields);

  Vector times(const Vector& v) const;
  Vector transpose_times(const Vector& w) const;
  Matrix times_columns(const Matrix& v) const;
  Matrix transpose_times_columns(const Matrix& w) const;
  Vector normal_times(const Vector& weights, const Vector& v) const {
    return transpose_times(weights.cwiseProduct(times(v)));
  }
  /// Without the products between a reading's rows at different nodes.
  Vector normal_diagonal(const Vector& weights) const;
  /// What a product reads.
  double bytes() const;

 private:
  const CellTree& tree_;
  Communicator ranks_;
  Vector row_scales_;
  Vector column_scales_;
  std::vector<NodeRows> nodes_;  // of each node
};

}  // namespace ohmlens
