#pragma once

#include "ohmlens/base/types.h"

namespace ohmlens {

/// A rule for the integral of g(k) J0(k r) over k > 0, where g is real there and analytic in the
/// right half-plane. That is the real part of the same integral with Hankel's H0 along the ray at
/// 45 degrees, on which nothing oscillates, so the trapezoidal rule in log |k| converges
/// exponentially.
class HankelRule {
 public:
  /// For sources and receivers between these distances apart, in m.
  HankelRule(double nearest, double farthest);

  const Eigen::ArrayXcd& nodes() const { return nodes_; }
  /// The integral is the real part of the sum of weights x g(nodes).
  Eigen::ArrayXcd weights(double r) const;

 private:
  Eigen::ArrayXcd nodes_;
};

}  // namespace ohmlens
