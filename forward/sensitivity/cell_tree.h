#pragma once

#include <vector>

#include "ohmlens/forward/division/partition.h"
#include "ohmlens/forward/sensitivity/node_rows.h"

namespace ohmlens {

/// A mesh's cells in nested clusters, each of which has 16 slots. Those of a leaf are cells. Those
/// of a higher node are four moments of each of its four children: the coefficients of the linear
/// function that fits the child's values best. Values are times the root of the cells' sizes, so
/// that all these bases are orthonormal.
class CellTree {
 public:
  static constexpr int n_slots = NodeRows::length;
  static constexpr int n_moments = 4;

  struct Node {
    std::vector<int> children;
    std::vector<int> cells;  // of a leaf
    double size = 0;         // of all its cells
    Index place = -1;        // of its moments among all slots, unless it is a root
    Eigen::Matrix<float, n_slots, n_moments> basis;
  };

  /// With a root for each part.
  CellTree(const Mesh& mesh, const Partition& partition);

  int dimension() const { return dimension_; }
  /// Each follows its children.
  const std::vector<Node>& nodes() const { return nodes_; }
  const std::vector<int>& roots() const { return roots_; }
  const std::vector<Index>& slots_of_cells() const { return slots_of_cells_; }
  const Vector& roots_of_sizes() const { return roots_of_sizes_; }

  /// A row for each slot of each node, from one for each cell.
  template <class Values>
  Values lifted(const Values& of_cells) const {
    Values slots = Values::Zero(n_slots * std::ssize(nodes_), of_cells.cols());
    slots(slots_of_cells_, Eigen::all) = of_cells;
    for (Index i = 0; i < std::ssize(nodes_); ++i) {
      if (const Node& node = nodes_[i]; node.place >= 0) {
        slots.template middleRows<n_moments>(node.place).noalias() =
            node.basis.cast<double>().eval().transpose() *
            slots.template middleRows<n_slots>(n_slots * i);
      }
    }
    return slots;
  }

  /// The transpose of `lifted`.
  template <class Values>
  Values lowered(Values slots) const {
    for (Index i = std::ssize(nodes_) - 1; i >= 0; --i) {
      if (const Node& node = nodes_[i]; node.place >= 0) {
        slots.template middleRows<n_slots>(n_slots * i).noalias() +=
            node.basis.cast<double>().eval() * slots.template middleRows<n_moments>(node.place);
      }
    }
    return slots(slots_of_cells_, Eigen::all);
  }

 private:
  using Moments = Eigen::Matrix<double, n_moments, n_moments>;

  /// Returns the moments of 1, x, y and z, as columns.
  Moments add_node(std::span<int> cells, const std::vector<Position>& centres);

  int dimension_;
  std::vector<Node> nodes_;
  std::vector<int> roots_;
  std::vector<Index> slots_of_cells_;
  Vector roots_of_sizes_;
};

}  // namespace ohmlens
