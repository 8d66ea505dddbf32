#include "ohmlens/output/figures/section_image.h"

#include <algorithm>
#include <cmath>
#include <ranges>

namespace ohmlens {
namespace {

constexpr int n_diffusion_steps = 24;
constexpr int n_rim_points = 2;

Raster raster_round(const Eigen::AlignedBox2d& frame, int n_across) {
  const Pixel size = frame.diagonal();
  // A flat section is drawn higher than it is.
  const Eigen::Array2d counts =
      (n_across * size / size.maxCoeff()).array().max(n_across / 4.0).ceil();
  const Pixel step = size.array() / counts;
  const Pixel first = frame.min() - step;
  return {{first.x(), first.y(), 0},
          {step.x(), step.y(), 1},
          {static_cast<int>(counts.x()) + 3, static_cast<int>(counts.y()) + 3, 1}};
}

/// With the eight neighbours.
Eigen::ArrayXXf summed_round(const Eigen::ArrayXXf& values) {
  Eigen::ArrayXXf along = values;
  along.topRows(values.rows() - 1) += values.bottomRows(values.rows() - 1);
  along.bottomRows(values.rows() - 1) += values.topRows(values.rows() - 1);
  Eigen::ArrayXXf both = along;
  both.leftCols(values.cols() - 1) += along.rightCols(values.cols() - 1);
  both.rightCols(values.cols() - 1) += along.leftCols(values.cols() - 1);
  return both;
}

}  // namespace

SectionImage::SectionImage(const Mesh& triangles, const SparseMatrix& from_cells,
                           const Eigen::AlignedBox2d& frame, int n_across)
    : raster_(raster_round(frame, n_across)),
      area_(loops_of(triangles.vertices,
                     {std::from_range, outer_faces(triangles) | std::views::join})),
      from_cells_(from_cells),
      from_vertices_(corner_weights_on(raster_, triangles)) {
  const auto as_image = [&](const Vector& of_vertices) -> Eigen::ArrayXXf {
    return Vector(from_vertices_ * of_vertices)
        .cast<float>()
        .reshaped(raster_.counts[0], raster_.counts[1]);
  };
  is_inside_ = as_image(Vector::Ones(from_vertices_.cols())).round();
  const Eigen::ArrayXXf areas = as_image(
      vertex_means(triangles) * Vector::NullaryExpr(triangles.n_cells(), [&](Index triangle) {
        return std::abs(triangles.size(static_cast<int>(triangle)));
      }));
  // n steps of diffusivity d spread a point to the variance 2 n d; above 1/4 they would oscillate.
  const auto diffusivity = [&](int axis) -> Eigen::ArrayXXf {
    const double variance_per_area = 2.3 / 9 / std::pow(raster_.step[axis], 2);
    return (areas * static_cast<float>(variance_per_area / (2 * n_diffusion_steps))).min(0.25F);
  };
  const Index n_x = areas.rows() - 1;
  const Index n_y = areas.cols() - 1;
  diffusivities_ = {diffusivity(0).topRows(n_x) * is_inside_.bottomRows(n_x),
                    diffusivity(1).leftCols(n_y) * is_inside_.rightCols(n_y)};
}

Vector SectionImage::of(const Vector& values) const {
  Eigen::ArrayXXf image = Vector(from_vertices_ * (from_cells_ * values))
                              .cast<float>()
                              .reshaped(is_inside_.rows(), is_inside_.cols());
  const Index n_x = image.rows() - 1;
  const Index n_y = image.cols() - 1;
  std::array<Eigen::ArrayXXf, 2> flux;
  for (int step = 0; step < n_diffusion_steps; ++step) {
    flux[0] = diffusivities_[0] * (image.bottomRows(n_x) - image.topRows(n_x));
    image.topRows(n_x) += flux[0];
    image.bottomRows(n_x) -= flux[0];
    flux[1] = diffusivities_[1] * (image.rightCols(n_y) - image.leftCols(n_y));
    image.leftCols(n_y) += flux[1];
    image.rightCols(n_y) -= flux[1];
  }
  Eigen::ArrayXXf is_known = is_inside_;
  for (int ring = 0; ring < n_rim_points; ++ring) {
    const Eigen::ArrayXXf counts = summed_round(is_known);
    image = (is_known > 0).select(image, summed_round(image) / counts.max(1));
    is_known = counts.min(1);
  }
  return (is_known > 0).select(image.cast<double>(), missing).reshaped();
}

}  // namespace ohmlens
