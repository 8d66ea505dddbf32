#pragma once

#include "ohmlens/meshes/raster.h"
#include "ohmlens/output/figures/figure.h"

namespace ohmlens {

/// The closed lines that the segments make. An even number of them must meet at each vertex.
Area loops_of(const std::vector<Position>& vertices, const std::vector<int>& segments);

/// Round the values above the level: segments, or triangles if the raster has several layers. They
/// close just beyond the raster, and at values that are NaN.
Mesh level_set_on(const Raster& raster, const Vector& values, double level);

inline Area area_above(const Raster& raster, const Vector& values, double level) {
  const Mesh lines = level_set_on(raster, values, level);
  return loops_of(lines.vertices, lines.corners);
}

struct ContoursPlugIn {
  static constexpr auto name = "contours";

  decltype(&level_set_on) level_set;
  /// The corners of the Delaunay triangles of points in the plane.
  std::vector<int> (*triangles)(const std::vector<Position>& points);
};

}  // namespace ohmlens
