#pragma once

#include "ohmlens/forward/linear/sweeps.h"

namespace ohmlens {

/// Sweeps of a single column, as each iteration of CG needs them. Threads share the largest
/// branches of the elimination tree.
class ColumnSweeps {
 public:
  /// The panels must outlive it.
  explicit ColumnSweeps(const Panels& panels);

  void run(const Vector& factor, Sweep way, Vector& column) const;

 private:
  const Panels& panels_;
  std::vector<std::vector<int>> branches_;  // the panels of each, in rising order
  std::vector<int> trunk_;                  // all others
  int height_ = 0;                          // of the highest panel
};

}  // namespace ohmlens
