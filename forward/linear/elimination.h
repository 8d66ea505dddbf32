#pragma once

#include <vector>

#include "ohmlens/forward/linear/panels.h"

namespace ohmlens {

/// The numeric Cholesky factorization for one pattern: left-looking, by panels. Threads share the
/// branches of the elimination tree, and near its root the rows of each panel.
class Elimination {
 public:
  /// The panels must outlive it.
  explicit Elimination(const Panels& panels);

  /// The panels' values, for the matrix that has `values` on the pattern `lower`. Throws unless it
  /// is positive definite.
  Vector factor(const SparseMatrix& lower, const Vector& values) const;
  /// The same for a matrix that is stored as the panels are.
  Vector factor(Vector in_panels) const;

  /// The rows from `begin` to `end` of panel `source` lie in the columns of a later panel.
  struct Update {
    int source;
    int begin;
    int end;
  };

 private:
  using Branch = std::vector<int>;  // panels, in rising order

  /// Without `lower`, the matrix is in `factor` already.
  void run(const SparseMatrix* lower, const Vector& values, Vector& factor) const;

  const Panels& panels_;
  std::vector<std::vector<Update>> updates_;  // of each panel
  std::vector<std::vector<Branch>> stages_;   // whose branches are independent
};

}  // namespace ohmlens
