#include "ohmlens/meshes/simplices.h"

#include <Eigen/Geometry>
#include <boost/geometry.hpp>
#include <boost/geometry/index/rtree.hpp>

#include <algorithm>
#include <map>
#include <optional>

#include "ohmlens/meshes/corner_weights.h"

namespace ohmlens {
namespace {

using Faces = std::vector<std::vector<int>>;

const Faces& faces_of_solid(std::size_t n_corners) {
  static const std::map<std::size_t, Faces> solids{
      {4, {{0, 1, 2}, {0, 1, 3}, {0, 2, 3}, {1, 2, 3}}},
      {5, {{0, 1, 2, 3}, {0, 1, 4}, {1, 2, 4}, {2, 3, 4}, {3, 0, 4}}},
      {6, {{0, 1, 2}, {3, 4, 5}, {0, 1, 4, 3}, {1, 2, 5, 4}, {2, 0, 3, 5}}},
      {8, {{0, 1, 2, 3}, {4, 5, 6, 7}, {0, 1, 5, 4}, {1, 2, 6, 5}, {2, 3, 7, 6}, {3, 0, 4, 7}}}};
  return solids.at(n_corners);
}

void append_fan(std::vector<int> polygon, std::optional<int> apex, std::vector<int>& corners) {
  std::rotate(polygon.begin(), std::ranges::min_element(polygon), polygon.end());
  for (std::size_t i = 2; i < polygon.size(); ++i) {
    corners.insert(corners.end(), {polygon[0], polygon[i - 1], polygon[i]});
    if (apex) {
      corners.push_back(*apex);
    }
  }
}

MeshPoint nearest_in(const Mesh& mesh, int cell, const Position& point) {
  MeshPoint found{cell, CornerWeights(mesh, cell).at(point).head<4>()};
  found.weights = (found.weights.array() < 1e-9).select(0, found.weights);
  found.weights /= found.weights.sum();
  Position nearest = Position::Zero();
  for (int corner = 0; corner < mesh.corners_per_cell; ++corner) {
    nearest += found.weights[corner] * (mesh.vertices[mesh.cell(cell)[corner]] - point);
  }
  found.distance = nearest.norm();
  return found;
}

namespace geometry = boost::geometry;
using TreePoint = geometry::model::point<double, 3, geometry::cs::cartesian>;
using PointTree =
    geometry::index::rtree<std::pair<TreePoint, std::size_t>, geometry::index::linear<8>>;

TreePoint point_of(const Position& p) { return {p.x(), p.y(), p.z()}; }

PointTree tree_of(const std::vector<Position>& points) {
  std::vector<std::pair<TreePoint, std::size_t>> entries;
  for (std::size_t i = 0; i < points.size(); ++i) {
    entries.emplace_back(point_of(points[i]), i);
  }
  return PointTree(entries);
}

}  // namespace

void append_simplices(Mesh& mesh, std::span<const int> corners) {
  if (mesh.dimension == 2) {
    append_fan({corners.begin(), corners.end()}, std::nullopt, mesh.corners);
    return;
  }
  const int apex = std::ranges::min(corners);
  for (std::vector<int> face : faces_of_solid(corners.size())) {
    std::ranges::transform(face, face.begin(), [&](int corner) { return corners[corner]; });
    if (std::ranges::count(face, apex) == 0) {
      append_fan(std::move(face), apex, mesh.corners);
    }
  }
}

void orient(Mesh& mesh) {
  for (int cell = 0; cell < mesh.n_cells(); ++cell) {
    if (!CornerWeights(mesh, cell).is_positively_oriented()) {
      const std::size_t first = std::size_t{1} * cell * mesh.corners_per_cell;
      std::swap(mesh.corners[first], mesh.corners[first + 1]);
    }
  }
}

std::vector<double> subdivided(std::vector<double> fixed, double step) {
  std::ranges::sort(fixed);
  std::vector<double> values{fixed[0]};
  for (const double end : fixed) {
    const double start = values.back();
    const double n_steps = std::ceil((end - start) / step - 2e-3);
    for (int count = 1; count <= n_steps; ++count) {
      values.push_back(std::lerp(start, end, count / n_steps));
    }
  }
  return values;
}

Mesh extrude(const Mesh& triangles, const std::vector<double>& levels) {
  Mesh mesh{3, 4};
  const auto count = static_cast<int>(triangles.vertices.size());
  for (const double level : levels) {
    for (const Position& vertex : triangles.vertices) {
      mesh.vertices.emplace_back(vertex.x(), vertex.y(), level);
    }
  }
  for (int layer = 0; layer + 1 < std::ssize(levels); ++layer) {
    for (int cell = 0; cell < triangles.n_cells(); ++cell) {
      std::array<int, 6> prism{};
      for (int corner = 0; corner < 6; ++corner) {
        prism[corner] = triangles.cell(cell)[corner % 3] + (layer + corner / 3) * count;
      }
      append_simplices(mesh, prism);
    }
  }
  orient(mesh);
  return mesh;
}

std::vector<int> nearest_to_cells(const Mesh& mesh, const std::vector<Position>& points) {
  const PointTree tree = tree_of(points);
  std::vector<int> nearest(mesh.n_cells());
  for (int cell = 0; cell < mesh.n_cells(); ++cell) {
    nearest[cell] = static_cast<int>(
        tree.qbegin(geometry::index::nearest(point_of(mesh.centre(cell)), 1))->second);
  }
  return nearest;
}

std::vector<MeshPoint> locate(const Mesh& mesh, const std::vector<Position>& points) {
  const PointTree tree = tree_of(points);
  std::vector<std::pair<TreePoint, std::size_t>> entries;
  std::vector<MeshPoint> found(points.size());
  for (int cell = 0; cell < mesh.n_cells(); ++cell) {
    Eigen::AlignedBox3d box;
    std::ranges::for_each(mesh.cell(cell), [&](int vertex) { box.extend(mesh.vertices[vertex]); });
    const Position margin = Position::Constant(0.25 * box.diagonal().norm());
    entries.clear();
    tree.query(geometry::index::intersects(geometry::model::box<TreePoint>(
                   point_of(box.min() - margin), point_of(box.max() + margin))),
               std::back_inserter(entries));
    for (const auto& [ignored, i] : entries) {
      if (const MeshPoint candidate = nearest_in(mesh, cell, points[i]);
          candidate.distance < found[i].distance) {
        found[i] = candidate;
      }
    }
  }
  return found;
}

}  // namespace ohmlens
