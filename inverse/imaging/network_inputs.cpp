#include "ohmlens/inverse/imaging/network_inputs.h"

#include <cmath>

#include "ohmlens/inverse/methods/regularized_step.h"

namespace ohmlens {
namespace {

// A change to anything in this file calls for new weights; see experiments/imaging/train.py.
constexpr double least_scale = 0.1;
constexpr double seen_share = 0.4;  // of the grid's depth
constexpr double linear_tolerance = 0.1;
constexpr double usual_spacings_per_depth = 23.5;

/// How many errors a change of a pixel by a factor of e would make, if it were as large as deep.
Vector log_visibility(const ImageGrid& grid, const Mesh& mesh, const Fit& fit, double n_used) {
  Vector density = std::sqrt(n_used) * fit.misfit->sensitivity().array() * fit.x.array().exp();
  for (int cell = 0; cell < mesh.n_cells(); ++cell) {
    density[cell] = std::log(density[cell] / mesh.size(cell) + 1e-30);
  }
  return grid.image_of(density) + grid.at_pixels([&](const Eigen::Array3d& place) {
    return grid.dimension() * std::log(grid.depth_at(place[0]) + grid.spacing());
  });
}

}  // namespace

NetworkInputs network_inputs(const ImageGrid& grid, const Mesh& mesh, const Fit& smooth,
                             const std::function<bool(const Matrix&)>& is_of_use) {
  const Vector image = grid.image_of(smooth.x);
  const Vector depths = grid.at_pixels(
      [&](const Eigen::Array3d& place) { return grid.depth_at(place[0]) / grid.depth(); });
  const Eigen::ArrayXd is_seen = (depths.array() < seen_share).cast<double>();
  const double level = (is_seen * image.array()).sum() / is_seen.sum();
  const double scale = std::hypot(
      least_scale, std::sqrt((is_seen * (image.array() - level).square()).sum() / is_seen.sum()));

  // What the readings would give at this Jacobian if the ground were of another kind.
  const auto n_used = static_cast<double>((smooth.misfit->residual_scales().array() != 0).count());
  const auto change_under = [&](const Covariance& ground) -> Vector {
    const RegularizedStep step = regularized_step(
        *smooth.misfit, [&](const Vector& x) -> Vector { return ground.times(x); },
        smooth.x.array() - level,
        {.misfit = 0, .least_weight = 1 / (scale * scale * n_used), .tolerance = linear_tolerance});
    return 2 * grid.image_of(step.direction) / scale;
  };
  const Vector heights =
      grid.at_pixels([&](const Eigen::Array3d& place) { return grid.height_at(place); });
  constexpr int n_channels = 8;
  NetworkInputs inputs{Matrix(grid.size(), n_channels), image, scale};
  inputs.channels << (image.array() - level) / scale, Matrix::Constant(grid.size(), 2, missing),
      log_visibility(grid, mesh, smooth, n_used).cwiseMax(-2) / 1.5 - 3 * Vector::Ones(grid.size()),
      grid.at_pixels([](const Eigen::Array3d& place) { return place[0] / 10 - 1; }),
      Vector::Constant(grid.size(),
                       std::log(usual_spacings_per_depth * grid.spacing() / grid.depth())),
      2 * ((heights.array() - heights.mean()) / grid.depth()).tanh(),
      Vector::Constant(grid.size(), 1 + std::log(scale));
  if (!is_of_use || is_of_use(inputs.channels)) {
    inputs.channels.col(1) = change_under(grid.field(4, 200, 30) + 0.2 * grid.field(3, 2, 1));
    inputs.channels.col(2) = change_under(0.7 * grid.field(2, 1.3, 0.3));
  }
  return inputs;
}

}  // namespace ohmlens
