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

/// Bounds on the log conductivity of the first `count` unknowns; either may be infinite. The map is
/// the logarithmic one, bent smoothly towards them.
struct LogBounds {
  double lower;
  double upper;
  Index count;

  ParameterMap map() const;
  /// For log conductivities between the bounds; NaN stays.
  Vector unknowns_of(Vector values) const;
  /// The same after moving them well inside, where the readings still feel the unknowns.
  Vector unknowns_near(Vector values) const;
};

/// sigma = (upper + lower) / 2 + a tanh(x), with a = (upper - lower) / 2.
ParameterMap bounded_map(double lower, double upper);

/// The same with tanh(x / (a h)), for two known conductivities: x is a signed distance, positive in
/// the more conductive part, and the step between them is about a cell of size h wide.
ParameterMap level_set_map(double lower, double upper, double cell_size);

}  // namespace ohmlens
