#pragma once

#include <vector>

#include "ohmlens/base/random.h"
#include "ohmlens/solver/basis.h"

namespace ohmlens {

/// Preconditioned CG for (A + shift M) x = b in its Lanczos form, which serves every shift at once.
/// The basis V is M-orthonormal and T = V'AV is tridiagonal, so a shift costs O(size) and no
/// product with A. A is symmetric, M positive definite, and T + shift I must be positive definite.
template <class Basis>
class BasicLanczos {
 public:
  using Values = Basis::Values;
  using Map = Basis::Map;

  /// The CG iterate x = V y for one shift.
  struct Solution {
    Vector coordinates;      // y; |y|^2 = x'Mx
    double b_dot_x;          // b'x
    double residual;         // |b - (A + shift M) x| in the norm of M^-1
    double log_determinant;  // of I + T / shift
  };

  /// `precondition` applies M^-1; without it, M = I.
  BasicLanczos(Map apply, Map precondition, const Values& b);

  /// One more CG iteration, reorthogonalized. False once the Krylov space is exhausted.
  bool extend();
  /// Grows by a quarter, up to `max_size`, for callers whose tests cost O(size^3). False if it is
  /// then at its end.
  bool extend_by_a_fraction(Index max_size);
  Index size() const { return std::ssize(diagonal_); }
  /// The largest diagonal entry of T: within a factor of 3 of the largest Ritz value.
  double scale() const { return scale_; }
  Solution solve(double shift) const;
  Matrix tridiagonal() const;
  /// V y.
  Vector expand(const Vector& coordinates) const { return basis_.combination(coordinates); }
  /// M V y.
  Vector expand_dual(const Vector& coordinates) const {
    return dual_basis().combination(coordinates);
  }
  /// V'v.
  Values project(const Values& v) const { return basis_.overlaps(size(), v); }
  /// The norm of the part of A V y that lies outside the space.
  double residual(const Vector& coordinates) const {
    return norms_.back() * std::abs(coordinates[size() - 1]);
  }

 private:
  void append(const Values& residual);
  const Basis& dual_basis() const { return precondition_ ? dual_basis_ : basis_; }

  Map apply_;
  Map precondition_;
  Basis basis_;       // V
  Basis dual_basis_;  // M V; empty without a preconditioner
  std::vector<double> diagonal_;
  std::vector<double> norms_;  // |b|, then the off-diagonal of T, then the next entry of it
  double scale_ = 0;
};

using Lanczos = BasicLanczos<HostBasis>;
using DeviceLanczos = BasicLanczos<DeviceBasis>;

struct Eigenpair {
  double value;
  Vector vector;
};

/// The lowest Ritz pair from a random start, once its residual is below `tolerance` or a tenth of a
/// negative value. The value is never below the lowest eigenvalue.
Eigenpair lowest_eigenpair(const LinearMap& apply, Index dimension, double tolerance,
                           int max_iterations, Random& random);

/// The largest magnitude of an eigenvalue, erring upwards by a few percent; 1 for a zero matrix.
double largest_eigenvalue(const LinearMap& apply, Index dimension, Random& random);

}  // namespace ohmlens
