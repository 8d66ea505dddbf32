#pragma once

#include <memory>
#include <vector>

#include "ohmlens/forward/linear_solver.h"

namespace ohmlens {

/// The new number of each unknown in an order that keeps the Cholesky factor sparse. `upper` is the
/// upper triangle of a symmetric pattern.
std::vector<int> fill_reducing_numbers(const SparseMatrix& upper);

/// CHOLMOD's symbolic analysis of one pattern, shared by all matrices on it. The unknowns are
/// eliminated as numbered, so that solutions need no permutation.
class CholeskyAnalysis {
 public:
  /// The pattern must outlive it.
  explicit CholeskyAnalysis(const SparseMatrix& upper);
  ~CholeskyAnalysis();

  /// `values` are in the order of the pattern's entries. Throws unless the matrix is positive
  /// definite. Several threads may call this at once.
  std::unique_ptr<LinearSolver> factorize(const Vector& values, SolveCounts& counts) const;
  double factor_entries() const;
  double factor_bytes() const;

 private:
  bool keeps_supernodes() const;

  const SparseMatrix& upper_;
  struct Symbolic;
  std::unique_ptr<Symbolic> symbolic_;
};

}  // namespace ohmlens
