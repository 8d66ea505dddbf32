#include "ohmlens/inverse/parameter_map.h"

namespace ohmlens {

ParameterMap logarithmic_map() {
  const auto exponential = [](const Vector& x) -> Vector { return x.array().exp(); };
  return {exponential, exponential};
}

ParameterMap bounded_map(double lower, double upper) {
  const double radius = (upper - lower) / 2;
  return {[=](const Vector& x) -> Vector { return lower + radius * (1 + x.array().tanh()); },
          [=](const Vector& x) -> Vector { return radius * (1 - x.array().tanh().square()); }};
}

}  // namespace ohmlens
