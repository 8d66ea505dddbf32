#pragma once

#include <functional>

#include "ohmlens/base/types.h"

namespace ohmlens {

/// From the unknowns x of an inversion to conductivities, cell by cell.
struct ParameterMap {
  std::function<Vector(const Vector&)> conductivity;
  std::function<Vector(const Vector&)> derivative;
  std::function<Vector(const Vector&)> second_derivative;
  /// How far an unknown may move on the strength of the first derivative.
  double trusted_change = 1.5;
};

/// sigma = exp(x)
ParameterMap logarithmic_map();

/// sigma = (upper + lower) / 2 + a tanh(x), with a = (upper - lower) / 2.
ParameterMap bounded_map(double lower, double upper);

/// The same with tanh(x / (a h)), for two known conductivities: x is a signed distance, positive in
/// the more conductive part, and the step between them is about a cell of size h wide.
ParameterMap level_set_map(double lower, double upper, double cell_size);

}  // namespace ohmlens
