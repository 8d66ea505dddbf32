#include "ohmlens/forward/sensitivity/cell_tree.h"

#include <Eigen/Geometry>
#include <Eigen/QR>

#include <algorithm>
#include <cmath>

#include "ohmlens/forward/groups.h"

namespace ohmlens {
namespace {

/// Cuts the cells into compact clusters of `size`, of which only the last may be smaller.
void append_clusters(std::span<int> cells, std::size_t size,  // NOLINT(misc-no-recursion)
                     const std::vector<Position>& centres, std::vector<std::span<int>>& clusters) {
  if (cells.size() <= size) {
    clusters.push_back(cells);
    return;
  }
  // The outer eighths do not count for the width, since a few far cells would rule it.
  const auto select = [&](int axis, std::size_t place) {
    std::ranges::nth_element(cells, cells.begin() + static_cast<Index>(place), {},
                             [&](int cell) { return std::pair(centres[cell][axis], cell); });
    return centres[cells[place]][axis];
  };
  Position widths;
  for (int axis = 0; axis < 3; ++axis) {
    widths[axis] = select(axis, 7 * cells.size() / 8);
    widths[axis] -= select(axis, cells.size() / 8);
  }
  int widest = 0;
  widths.maxCoeff(&widest);
  const std::size_t half = (cells.size() + size - 1) / size / 2 * size;
  select(widest, half);
  append_clusters(cells.first(half), size, centres, clusters);
  append_clusters(cells.subspan(half), size, centres, clusters);
}

}  // namespace

CellTree::CellTree(const Mesh& mesh, const Partition& partition)
    : dimension_(mesh.dimension), slots_of_cells_(mesh.n_cells()), roots_of_sizes_(mesh.n_cells()) {
  std::vector<Position> centres(mesh.n_cells());
  for (int cell = 0; cell < mesh.n_cells(); ++cell) {
    centres[cell] = mesh.centre(cell);
    roots_of_sizes_[cell] = std::sqrt(mesh.size(cell));
  }
  const Groups parts(partition.parts, partition.n_parts);
  for (int part = 0; part < partition.n_parts; ++part) {
    if (std::vector cells(std::from_range, parts.of(part, part + 1)); !cells.empty()) {
      add_node(cells, centres);
      roots_.push_back(static_cast<int>(nodes_.size()) - 1);
    }
  }
}

CellTree::Moments CellTree::add_node(std::span<int> cells,  // NOLINT(misc-no-recursion)
                                     const std::vector<Position>& centres) {
  using Functions = Eigen::Matrix<double, n_slots, n_moments>;
  Node node;
  Functions linear = Functions::Zero();
  if (cells.size() <= n_slots) {
    std::ranges::sort(cells);
    for (const int cell : cells) {
      slots_of_cells_[cell] = n_slots * std::ssize(nodes_) + std::ssize(node.cells);
      linear.row(std::ssize(node.cells)) << 1, centres[cell].transpose();
      linear.row(std::ssize(node.cells)) *= roots_of_sizes_[cell];
      node.cells.push_back(cell);
    }
  } else {
    std::size_t size = n_slots;
    while (size * (n_slots / n_moments) < cells.size()) {
      size *= n_slots / n_moments;
    }
    std::vector<std::span<int>> clusters;
    append_clusters(cells, size, centres, clusters);
    for (const std::span<int> cluster : clusters) {
      linear.middleRows<n_moments>(n_moments * std::ssize(node.children)) =
          add_node(cluster, centres);
      node.children.push_back(static_cast<int>(nodes_.size()) - 1);
    }
    for (Index i = 0; i < std::ssize(node.children); ++i) {
      nodes_[node.children[i]].place = n_slots * std::ssize(nodes_) + n_moments * i;
    }
  }
  const Functions basis =
      Eigen::HouseholderQR<Functions>(linear).householderQ() * Functions::Identity();
  node.size = linear.col(0).squaredNorm();
  node.basis = basis.cast<float>();
  nodes_.push_back(std::move(node));
  return basis.transpose() * linear;
}

}  // namespace ohmlens
