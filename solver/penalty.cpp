#include "ohmlens/solver/penalty.h"

#include "ohmlens/base/input_error.h"

namespace ohmlens {

Vector Penalty::project(Vector x) const {
  if (lower.size() > 0) {
    x = x.cwiseMax(lower);
  }
  if (upper.size() > 0) {
    x = x.cwiseMin(upper);
  }
  return x;
}

Vector Penalty::project_keeping_signs(const Vector& x, const Vector& signs) const {
  return project((l1 * x.cwiseProduct(signs).array() < 0).select(0, x));
}

Vector Penalty::free_at(const Vector& x) const {
  Eigen::Array<bool, Eigen::Dynamic, 1> is_free = x.array().abs() > (l1 > 0 ? 0 : -1);
  for (const Vector* bound : {&lower, &upper}) {
    if (bound->size() > 0) {
      is_free = is_free && x.array() != bound->array();
    }
  }
  return is_free.cast<double>();
}

Vector Penalty::prox(const Vector& z, const Vector& steps) const {
  return project(z - z.cwiseMin(l1 * steps).cwiseMax(-l1 * steps));
}

Vector Penalty::prox_slopes(const Vector& z, const Vector& steps) const {
  const Vector shrunk = Penalty{l1}.prox(z, steps);
  return (project(shrunk).array() == shrunk.array() && (l1 * steps.array() <= z.array().abs()))
      .cast<double>();
}

Vector Penalty::residual(const Vector& x, const Vector& gradient, const Vector& steps) const {
  // Written without x - (x - t g), which would lose a small t g to rounding.
  Eigen::ArrayXd slopes =
      (x.array() / steps.array()).max(gradient.array() - l1).min(gradient.array() + l1);
  if (lower.size() > 0) {
    slopes = slopes.min((x - lower).array() / steps.array());
  }
  if (upper.size() > 0) {
    slopes = slopes.max((x - upper).array() / steps.array());
  }
  return slopes;
}

Penalty Penalty::on(const std::vector<std::uint64_t>& coordinates) const {
  const auto part = [&](const Vector& bound) {
    return bound.size() > 0 ? Vector(bound(coordinates)) : bound;
  };
  return {l1, part(lower), part(upper)};
}

void Penalty::validate(Index dimension) const {
  if (!(l1 >= 0)) {
    throw InputError("the l1 weight must not be negative");
  }
  if (lower.size() % dimension != 0 || upper.size() % dimension != 0 ||
      std::max(lower.size(), upper.size()) > dimension) {
    throw InputError("a bound must have one entry for each unknown");
  }
  if (lower.size() > 0 && upper.size() > 0 && !(lower.array() <= upper.array()).all()) {
    throw InputError("the lower bound lies above the upper bound");
  }
}

}  // namespace ohmlens
