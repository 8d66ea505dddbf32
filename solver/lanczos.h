#pragma once

#include <vector>

#include "ohmlens/solver/conjugate_gradient.h"

namespace ohmlens {

/// Preconditioned CG for (A + shift M) x = b in its Lanczos form, which serves every shift at once.
/// The basis V is M-orthonormal and T = V'AV is tridiagonal, so a shift costs O(size) and no
/// product with A. A is symmetric, M positive definite, and T + shift I must be positive definite.
class Lanczos {
 public:
  /// The CG iterate x = V y for one shift.
  struct Solution {
    Vector coordinates;      // y; |y|^2 = x'Mx
    double b_dot_x;          // b'x
    double residual;         // |b - (A + shift M) x| in the norm of M^-1
    double log_determinant;  // of I + T / shift
  };

  /// `precondition` applies M^-1.
  Lanczos(LinearMap apply, LinearMap precondition, const Vector& b);

  /// One more CG iteration, reorthogonalized. False once the Krylov space is exhausted.
  bool extend();
  Index size() const { return std::ssize(diagonal_); }
  /// The largest diagonal entry of T: within a factor of 3 of the largest Ritz value.
  double scale() const { return scale_; }
  Solution solve(double shift) const;
  Vector expand(const Vector& coordinates) const;

 private:
  void append(const Vector& residual);

  LinearMap apply_;
  LinearMap precondition_;
  Matrix basis_;       // V, with spare columns
  Matrix dual_basis_;  // M V
  std::vector<double> diagonal_;
  std::vector<double> norms_;  // |b|, then the off-diagonal of T, then the next entry of it
  double scale_ = 0;
};

}  // namespace ohmlens
