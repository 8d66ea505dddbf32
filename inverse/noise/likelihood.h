#pragma once

#include "ohmlens/base/types.h"

// The noise of one reading; docs/methods/statistics.md states the model.

namespace ohmlens {

enum class Norm { robust, l2, l1 };

/// A reading is set aside below this confidence.
inline constexpr double least_confidence = 0.1;

/// What an estimate adds to a reading's least error, in quadrature.
struct ErrorParts {
  double relative = 0;
  double absolute = 0;  // ohm

  Vector errors(const Vector& least, const Vector& values) const;
};

/// How far the other readings miss one. The unit is its error.
struct Miss {
  double size;
  double variance;  // of their prediction

  double squared_score() const { return size * size / (1 + variance); }
};

/// The weight of the reading in least squares, from 1 for a sound one to nearly 0, if such a share
/// of the readings are blunders. Sound ones are Gaussian, and blunders follow Cauchy's
/// distribution.
double confidence_in(const Miss& miss, double blunder_share);

}  // namespace ohmlens
