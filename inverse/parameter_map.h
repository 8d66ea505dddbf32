#pragma once

#include <functional>

#include "ohmlens/base/types.h"

namespace ohmlens {

/// From the unknowns x of an inversion to conductivities, cell by cell.
struct ParameterMap {
  std::function<Vector(const Vector&)> conductivity;
  std::function<Vector(const Vector&)> derivative;
};

/// sigma = exp(x)
ParameterMap logarithmic_map();

/// sigma = (upper + lower) / 2 + (upper - lower) / 2 tanh(x)
ParameterMap bounded_map(double lower, double upper);

}  // namespace ohmlens
