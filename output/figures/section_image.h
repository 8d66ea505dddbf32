#pragma once

#include <Eigen/Geometry>

#include "ohmlens/output/figures/contours.h"

namespace ohmlens {

/// Turns the values of cells into a smooth picture on a raster.
class SectionImage {
 public:
  /// `triangles` lie in the plot's plane, and `from_cells` gives the values at their vertices. The
  /// raster covers the frame with about so many points along its longer side.
  SectionImage(const Mesh& triangles, const SparseMatrix& from_cells,
               const Eigen::AlignedBox2d& frame, int n_across);

  const Raster& raster() const { return raster_; }
  /// What the triangles cover.
  const Area& area() const { return area_; }
  bool is_inside(Index point) const { return is_inside_(point) > 0; }
  /// Linear in each triangle, with the kinks rounded over a third of its size. It reaches a little
  /// beyond the area, and is NaN further out.
  Vector of(const Vector& values) const;

 private:
  Raster raster_;
  Area area_;
  SparseMatrix from_cells_;
  SparseMatrix from_vertices_;
  Eigen::ArrayXXf is_inside_;
  std::array<Eigen::ArrayXXf, 2> diffusivities_;  // between neighbours along each axis
};

}  // namespace ohmlens
