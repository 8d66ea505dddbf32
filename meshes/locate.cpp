#include "ohmlens/meshes/locate.h"

#include <Eigen/Geometry>
#include <boost/geometry.hpp>
#include <boost/geometry/index/rtree.hpp>

#include <algorithm>

#include "ohmlens/meshes/corner_weights.h"

namespace ohmlens {

namespace {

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
