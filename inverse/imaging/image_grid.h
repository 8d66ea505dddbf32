#pragma once

#include "ohmlens/inverse/imaging/covariance.h"
#include "ohmlens/inverse/imaging/image_shape.h"
#include "ohmlens/meshes/mesh.h"
#include "ohmlens/survey/geometry/site.h"

namespace ohmlens {

/// Pixels under a profile, or under a surface in 3D. Their rows follow the terrain and thicken down
/// to the depth that the arrays sense, which sets their size, so that all surveys look alike.
class ImageGrid {
 public:
  /// The site must outlive it.
  ImageGrid(const Site& site, const Survey& survey, const Mesh& mesh);

  const ImageShape& shape() const { return shape_; }
  Index size() const { return shape_.size(); }
  int dimension() const { return site_.dimension(); }
  double spacing() const { return spacing_; }
  double depth() const { return depth_; }
  /// Places count in pixels: the middle of the first one is at 0.5.
  double depth_at(double row) const;
  double height_at(const Eigen::Array3d& place) const;
  /// In the mesh's coordinates.
  Position point_at(const Eigen::Array3d& place) const;
  /// The image of a function of the places of the pixels' middles.
  Vector at_pixels(const std::function<double(const Eigen::Array3d&)>& at) const;

  /// The mean of the parameter cells in each pixel.
  Vector image_of(const Vector& cells) const { return to_image_ * cells; }
  /// The mean of an image in each parameter cell. Beyond the grid, its edge goes on.
  Vector cells_of(const Vector& image) const { return *to_cells_ * image; }

  /// A field of the cells with unit variance, whose correlation falls by e over `rows` downwards,
  /// and sideways over `columns` plus `depths` times the depth.
  Covariance field(double rows, double columns, double depths = 0) const;

 private:
  Position on_level_zero(const Eigen::Array3d& place) const;
  Eigen::Array3d place_of(const Position& point) const;
  SparseMatrix pixel_means(const Mesh& mesh) const;
  SparseMatrix cell_means(const Mesh& mesh) const;

  const Site& site_;
  double spacing_;
  double depth_;
  double pixel_width_;
  double row_growth_;
  double top_row_;  // its thickness
  ImageShape shape_;
  Eigen::Array2d corner_;  // along and across
  SparseMatrix to_image_;
  std::shared_ptr<const SparseMatrix> to_cells_;
};

}  // namespace ohmlens
