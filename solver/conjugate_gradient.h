#pragma once

#include <functional>

#include "ohmlens/base/types.h"

namespace ohmlens {

using LinearMap = std::function<Vector(const Vector&)>;

struct ConjugateGradientOptions {
  int max_iterations = 20;
  double tolerance = 1e-3;  // on |b - A x| / |b|
};

struct ConjugateGradientResult {
  Vector x;
  int iterations = 0;  // products with A
};

/// Solves A x = b from x = 0, for symmetric A; `precondition` applies M^-1 for a positive definite
/// M. On non-positive curvature it returns the last iterate, or M^-1 b at the first iteration.
ConjugateGradientResult conjugate_gradient(const LinearMap& apply, const LinearMap& precondition,
                                           const Vector& b,
                                           const ConjugateGradientOptions& options);

}  // namespace ohmlens
