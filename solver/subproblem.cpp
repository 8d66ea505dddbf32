#include "ohmlens/solver/subproblem.h"

#include <cmath>

namespace ohmlens {

ModelStep minimize_model(const Spectrum& hessian, const Vector& gradient,
                         const Restraint& restraint) {
  // In the eigenbasis, with lambda = least + excess. |u| falls and the length asked for does not.
  const Eigen::ArrayXd g = hessian.vectors.transpose() * gradient;
  const double least = std::max(0.0, -hessian.values[0]);
  const Eigen::ArrayXd gaps = hessian.values.array() + least;
  const auto step = [&](double excess) -> Vector { return -g / (gaps + excess); };
  const auto length = [&](double excess) {
    return restraint.sigma > 0 ? (least + excess) / restraint.sigma : restraint.radius;
  };
  const double norm = gradient.norm();
  double high = restraint.sigma > 0 ? std::sqrt(restraint.sigma * norm) : norm / restraint.radius;
  high = std::max(high, 1e-200);
  double low = 1e-40 * high;
  for (int halving = 0; halving < 60; ++halving) {
    const double middle = std::sqrt(low) * std::sqrt(high);
    (step(middle).norm() > length(middle) ? low : high) = middle;
  }
  Vector u = step(high);
  if (least > 0) {
    const double rest = u.tail(u.size() - 1).squaredNorm();
    u[0] = std::copysign(std::sqrt(std::max(u[0] * u[0], std::pow(length(high), 2) - rest)), -g[0]);
  }
  return {hessian.vectors * u, (g * u.array()).sum() + 0.5 * hessian.values.dot(u.cwiseAbs2()) +
                                   restraint.sigma / 3 * std::pow(u.norm(), 3)};
}

KrylovModel::KrylovModel(const LinearMap& hessian, const Vector& gradient, int max_iterations)
    : hessian_(hessian),
      gradient_norm_(gradient.norm()),
      max_iterations_(max_iterations),
      lanczos_(hessian, {}, gradient) {}

ModelStep KrylovModel::minimize(const Restraint& restraint, double tolerance,
                                const Vector& escape) {
  const auto solve = [&](const Matrix& projected) {
    return minimize_model(spectrum_of(projected),
                          gradient_norm_ * Vector::Unit(projected.rows(), 0), restraint);
  };
  ModelStep step{Vector(), 0};
  for (bool can_grow = lanczos_.size() > 0 || lanczos_.extend(); lanczos_.size() > 0;) {
    step = solve(lanczos_.tridiagonal());
    if (!can_grow ||
        lanczos_.residual(step.s) <= tolerance * std::min(1.0, step.s.norm()) * gradient_norm_) {
      break;
    }
    can_grow = lanczos_.extend_by_a_fraction(max_iterations_);
  }
  const Index size = lanczos_.size();
  if (escape.size() > 0) {
    const Vector outside = escape - lanczos_.expand(lanczos_.project(escape));
    if (outside.norm() > 1e-6 * escape.norm()) {
      const Vector unit = outside.normalized();
      const Vector image = hessian_(unit);
      Matrix projected = Matrix::Zero(size + 1, size + 1);
      projected.topLeftCorner(size, size) = lanczos_.tridiagonal();
      projected.row(size).head(size) = lanczos_.project(image);
      projected(size, size) = unit.dot(image);
      step = solve(projected);
      return {lanczos_.expand(step.s.head(size)) + step.s[size] * unit, step.value};
    }
  }
  return {lanczos_.expand(step.s), step.value};
}

}  // namespace ohmlens
