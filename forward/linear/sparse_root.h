#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "ohmlens/base/types.h"
#include "ohmlens/device/device_map.h"

namespace ohmlens {

/// Keeps the order of elimination of the last pattern, for further matrices that have it.
class SharedAnalysis {
 public:
  struct Analysis;
  std::shared_ptr<const Analysis> of(const SparseMatrix& symmetric);

 private:
  std::mutex mutex_;
  std::shared_ptr<const Analysis> last_;
};

/// A = R R' for a sparse, positive definite A in any order. The CPU and each device factorize it at
/// their first use. Several threads may use it at once.
class SparseRoot {
 public:
  SparseRoot(const SparseMatrix& symmetric, SharedAnalysis& shared);

  /// R^-1 b and R^-T b, for one column or a strip of them.
  Matrix solve(const Matrix& b) const;
  Matrix solve_transposed(const Matrix& b) const;
  /// A^-1
  DeviceMap solver_on(const Device& device) const;

 private:
  const Vector& factor() const;

  std::shared_ptr<const SharedAnalysis::Analysis> analysis_;
  Vector values_;  // of the ordered lower triangle
  mutable std::mutex mutex_;
  mutable Vector factor_;
  mutable std::map<const Device*, DeviceMap> on_devices_;
};

}  // namespace ohmlens
