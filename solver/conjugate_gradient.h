#pragma once

#include <functional>

#include "ohmlens/base/types.h"
#include "ohmlens/device/device_map.h"

namespace ohmlens {

using LinearMap = std::function<Vector(const Vector&)>;

/// Multiplies entry by entry. No entries give no map.
inline LinearMap diagonal_map(const Vector& entries) {
  return entries.size() == 0 ? LinearMap() : [entries](const Vector& v) -> Vector {
    return entries.cwiseProduct(v);
  };
}

struct ConjugateGradientOptions {
  int max_iterations = 20;
  double tolerance = 1e-3;   // on |b - A x| / |b|
  double radius = infinity;  // of a trust region for |x|
};

template <class Values>
struct BasicConjugateGradientResult {
  Values x;
  int iterations = 0;  // products with A
  double model = 0;    // x'Ax / 2 - b'x
};

using ConjugateGradientResult = BasicConjugateGradientResult<Vector>;

/// Solves A x = b from x = 0, for symmetric A; `precondition`, if given, applies M^-1 for a
/// positive definite M. On non-positive curvature it returns the last iterate, or M^-1 b at the
/// first iteration. With a radius, that and a step out of the ball end on its boundary (Steihaug).
ConjugateGradientResult conjugate_gradient(const LinearMap& apply, const LinearMap& precondition,
                                           const Vector& b,
                                           const ConjugateGradientOptions& options);

/// The same on a device.
BasicConjugateGradientResult<DeviceVector> conjugate_gradient(
    const DeviceMap& apply, const DeviceMap& precondition, DeviceVector b,
    const ConjugateGradientOptions& options);

}  // namespace ohmlens
