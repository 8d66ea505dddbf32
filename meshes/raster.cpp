#include "ohmlens/meshes/raster.h"

#include <Eigen/Geometry>

#include <algorithm>
#include <ranges>

#include "ohmlens/meshes/corner_weights.h"
#include "ohmlens/survey/geometry/neighbours.h"

namespace ohmlens {
namespace {

/// `for_points_in(box, visit)` calls visit(index, point) for all that a box may hold.
template <class Search>
SparseMatrix corner_weights_of(Index n_points, const Mesh& mesh, const Search& for_points_in) {
  std::vector<bool> is_placed(n_points);
  std::vector<Triplet> entries;
  for (int cell = 0; cell < mesh.n_cells(); ++cell) {
    Eigen::AlignedBox3d box;
    std::ranges::for_each(mesh.cell(cell), [&](int vertex) { box.extend(mesh.vertices[vertex]); });
    const CornerWeights corners(mesh, cell);
    for_points_in(box, [&](Index index, const Position& point) {
      if (const auto weights = corners.at(point); !is_placed[index] && weights.minCoeff() > -1e-9) {
        is_placed[index] = true;
        for (int corner = 0; corner < mesh.corners_per_cell; ++corner) {
          entries.emplace_back(index, mesh.cell(cell)[corner], weights[corner]);
        }
      }
    });
  }
  return sparse_matrix(n_points, std::ssize(mesh.vertices), entries);
}

}  // namespace

SparseMatrix vertex_means(const Mesh& mesh) {
  Vector counts = Vector::Zero(std::ssize(mesh.vertices));
  std::ranges::for_each(mesh.corners, [&](int vertex) { ++counts[vertex]; });
  std::vector<Triplet> entries;
  for (int cell = 0; cell < mesh.n_cells(); ++cell) {
    for (const int vertex : mesh.cell(cell)) {
      entries.emplace_back(vertex, cell, 1 / counts[vertex]);
    }
  }
  return sparse_matrix(counts.size(), mesh.n_cells(), entries);
}

SparseMatrix balanced_vertex_means(const Mesh& mesh) {
  constexpr double least_weight = 0.1;
  const auto for_each_corner = [&](const auto& visit) {
    for (int cell = 0; cell < mesh.n_cells(); ++cell) {
      for (const Position centre = mesh.centre(cell); const int vertex : mesh.cell(cell)) {
        visit(cell, vertex, centre - mesh.vertices[vertex]);
      }
    }
  };
  // The weights nearest to 1 whose mean offset d is zero are 1 + tilt . d (Holmes and Connell).
  std::vector<Position> tilts(mesh.vertices.size(), Position::Zero());
  std::vector<Eigen::Matrix3d> moments(mesh.vertices.size(), Eigen::Matrix3d::Zero());
  for_each_corner([&](int, int vertex, const Position& offset) {
    tilts[vertex] -= offset;
    moments[vertex] += offset * offset.transpose();
  });
  for (auto [tilt, moment] : std::views::zip(tilts, moments)) {
    tilt = (moment + 1e-6 * moment.trace() * Eigen::Matrix3d::Identity()).inverse() * tilt;
  }
  Vector sums = Vector::Zero(std::ssize(mesh.vertices));
  std::vector<Triplet> entries;
  for_each_corner([&](int cell, int vertex, const Position& offset) {
    sums[vertex] +=
        entries.emplace_back(vertex, cell, std::max(least_weight, 1 + tilts[vertex].dot(offset)))
            .value();
  });
  return sums.cwiseInverse().asDiagonal() * sparse_matrix(sums.size(), mesh.n_cells(), entries);
}

SparseMatrix corner_weights_on(const Raster& raster, const Mesh& mesh) {
  const Eigen::Array3d last =
      Eigen::Map<const Eigen::Array3i>(raster.counts.data()).cast<double>() - 1;
  const auto in_steps = [&](const Position& point) -> Eigen::Array3d {
    return (point - raster.first).cwiseQuotient(raster.step);
  };
  return corner_weights_of(raster.size(), mesh, [&](const auto& box, const auto& visit) {
    const Eigen::Array3i low = in_steps(box.min()).ceil().max(0).min(last + 1).template cast<int>();
    const Eigen::Array3i counts =
        (in_steps(box.max()).floor().min(last).max(-1).template cast<int>() - low + 1).max(0);
    for (int i = 0; i < counts.prod(); ++i) {
      const Eigen::Array3i place = low + Eigen::Array3i(i % counts.x(), i / counts.x() % counts.y(),
                                                        i / counts.x() / counts.y());
      const Index index =
          place.x() + raster.counts[0] * (place.y() + Index{1} * raster.counts[1] * place.z());
      visit(index, raster.point(index));
    }
  });
}

SparseMatrix corner_weights_on(const std::vector<Position>& points, const Mesh& mesh) {
  const Neighbours neighbours(points);
  return corner_weights_of(std::ssize(points), mesh, [&](const auto& box, const auto& visit) {
    for (const int index : neighbours.in_box(box.min(), box.max())) {
      visit(index, points[index]);
    }
  });
}

}  // namespace ohmlens
