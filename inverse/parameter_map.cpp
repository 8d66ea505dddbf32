#include "ohmlens/inverse/parameter_map.h"

namespace ohmlens {
namespace {

ParameterMap tanh_map(double lower, double upper, double width) {
  const double radius = (upper - lower) / 2;
  const auto step = [width](const Vector& x) -> Eigen::ArrayXd {
    return 1 -
           2 / (1 + (2 / width * x.array()).min(700).exp());  // Eigen vectorizes exp but not tanh
  };
  return {[=](const Vector& x) -> Vector { return lower + radius * (1 + step(x)); },
          [=](const Vector& x) -> Vector { return radius / width * (1 - step(x).square()); },
          [=](const Vector& x) -> Vector {
            return -2 * radius / (width * width) * step(x) * (1 - step(x).square());
          }};
}

}  // namespace

ParameterMap logarithmic_map() {
  const auto exponential = [](const Vector& x) -> Vector { return x.array().exp(); };
  return {exponential, exponential, exponential};
}

ParameterMap bounded_map(double lower, double upper) { return tanh_map(lower, upper, 1); }

ParameterMap level_set_map(double lower, double upper, double cell_size) {
  // a is taken relative to the upper value, so that the width does not depend on the units.
  ParameterMap map = tanh_map(lower, upper, (upper - lower) / (2 * upper) * cell_size);
  map.trusted_change = 0.1;  // of the unit domain
  return map;
}

}  // namespace ohmlens
