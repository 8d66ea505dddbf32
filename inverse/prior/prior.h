#pragma once

#include <functional>
#include <memory>

#include "ohmlens/base/by_columns.h"
#include "ohmlens/base/random.h"
#include "ohmlens/device/device_map.h"

namespace ohmlens {

/// What is expected of the departure x of the unknowns from their reference: a Gaussian with the
/// precision R, up to a weight that the fit chooses. Several threads may use it at once.
class Prior {
 public:
  virtual ~Prior() = default;

  virtual Index size() const = 0;
  /// R x
  virtual Vector times(const Vector& x) const = 0;
  /// R^-1 x, the preconditioner of every Gauss-Newton step.
  virtual Vector solve(const Vector& x) const = 0;
  /// The same for vectors that stay on a device, or else empty. It must not outlive the prior.
  virtual DeviceMap solver_on(const Device& /*device*/) const { return {}; }
  /// C z, where C C' = R^-1, so that the result's penalty is |z|^2.
  virtual Vector colour(const Vector& z) const = 0;
  virtual Vector colour_transposed(const Vector& x) const = 0;
  /// The same for a strip of columns; see by_strips.
  virtual Matrix colour_strip(const Matrix& z) const {
    return by_columns(z, [&](const Vector& column) { return colour(column); });
  }
  virtual Matrix colour_transposed_strip(const Matrix& x) const {
    return by_columns(x, [&](const Vector& column) { return colour_transposed(column); });
  }

  /// One that expects most variation where this departure has it; null if there is none such.
  virtual std::unique_ptr<Prior> localized_at(const Vector& /*departure*/) const { return nullptr; }

  /// x'Rx
  double penalty(const Vector& x) const { return x.dot(times(x)); }
  Vector sample(Random& random) const { return colour(normal_vector(size(), random)); }
};

/// For a prior that is not Gaussian: the Gaussian one that touches it at a departure.
using PriorAt = std::function<std::unique_ptr<Prior>(const Vector& departure)>;

}  // namespace ohmlens
