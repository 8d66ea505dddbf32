#pragma once

#include <memory>
#include <mutex>

#include "ohmlens/forward/linear/interface_cholesky.h"
#include "ohmlens/forward/linear/linear_solver.h"
#include "ohmlens/forward/linear/symbolic.h"

namespace ohmlens {

/// What the Cholesky factors of all matrices on one pattern share. The unknowns are eliminated as
/// numbered, so that solutions need no permutation.
class CholeskyAnalysis {
 public:
  /// The lower triangle of the pattern must outlive it. With an interface, it is this rank's part.
  explicit CholeskyAnalysis(const SparseMatrix& lower, Interface interface = {});
  CholeskyAnalysis(const CholeskyAnalysis&) = delete;
  CholeskyAnalysis& operator=(const CholeskyAnalysis&) = delete;

  /// `values` are in the order of the pattern's entries. Throws unless the matrix is positive
  /// definite. Several threads may call this at once.
  std::unique_ptr<LinearSolver> factorize(const Vector& values, SolveCounts& counts) const;
  /// The same as the values of the panels.
  Vector factor(const Vector& values) const;
  /// Throws std::bad_alloc if the factor is too large to have a pattern.
  const Panels& panels() const;
  /// Of this rank's part, without the interface's factor.
  double factor_entries() const { return pattern_.n_entries; }
  double factor_bytes() const;

 private:
  class Solver;

  const SparseMatrix& lower_;
  Interface interface_;
  FactorPattern pattern_;
  std::unique_ptr<const InterfaceCholesky> shared_;  // null on one rank
  mutable std::once_flag is_planned_;  // at first use, since another solver may be chosen
  mutable std::optional<Elimination> elimination_;
};

}  // namespace ohmlens
