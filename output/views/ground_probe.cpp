#include "ohmlens/output/views/ground_probe.h"

#include <cmath>

#include "ohmlens/meshes/raster.h"

namespace ohmlens {

Position at_depth(const Site& site, Position point, double depth) {
  point[site.dimension() - 1] += site.depth_of(point) - depth;
  return point;
}

Vector visibility_of(const Model& model) {
  constexpr double largest = 3;  // so that the strong coverage at an electrode does not spread
  return model.coverage.unaryExpr([&](double coverage) {
    const double log = std::log(coverage / model.coverage_threshold);
    return std::isnan(log) ? largest : std::clamp(log, -largest, largest);
  });
}

double depth_seen(const Model& model, bool whole) {
  const Site& site = model.site.value();
  const Vector of_vertices = vertex_means(model.mesh) * visibility_of(model);
  double deepest = 0;
  for (Index vertex = 0; vertex < of_vertices.size(); ++vertex) {
    if (whole || of_vertices[vertex] > 0) {
      deepest = std::max(deepest, site.depth_of(model.mesh.vertices[vertex]));
    }
  }
  return whole || deepest > 1e-6 ? deepest : depth_seen(model, true);
}

bool has_deep_electrodes(const Model& model) {
  const Site& site = model.site.value();
  const double deep = 0.3 * depth_seen(model);
  return std::ranges::any_of(site.spread,
                             [&](int i) { return site.depth_of(site.electrodes[i]) > deep; });
}

GroundProbe::GroundProbe(const Model& model, const std::vector<Position>& points,
                         const Vector& depths)
    : from_cells_(balanced_vertex_means(model.mesh)), n_depths_(depths.size()) {
  constexpr double least_depth = 1e-6;  // m; rounding could put the surface outside the mesh
  const Site& site = model.site.value();
  std::vector<Position> samples;
  for (const Position& point : points) {
    const Position top = at_depth(site, point, 0);
    for (const double depth : depths) {
      samples.emplace_back(top -
                           std::max(depth, least_depth) * Position::Unit(site.dimension() - 1));
    }
  }
  from_vertices_ = corner_weights_on(samples, model.mesh);
}

Matrix GroundProbe::operator()(const Vector& values) const {
  const Vector is_inside = from_vertices_ * Vector::Ones(from_vertices_.cols());
  const Vector samples = from_vertices_ * (from_cells_ * values);
  return (is_inside.array() > 0).select(samples, missing).reshaped(n_depths_, Eigen::AutoSize);
}

}  // namespace ohmlens
