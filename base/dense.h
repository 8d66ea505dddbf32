#pragma once

#include <vector>

#include "ohmlens/base/types.h"

namespace ohmlens {

/// Eigenvalues in rising order, and orthonormal eigenvectors as columns.
struct Spectrum {
  Vector values;
  Matrix vectors;
};

/// Of a symmetric matrix, from its lower triangle.
Spectrum spectrum_of(const Matrix& symmetric);

/// The Q of a QR factorization, for no more columns than rows.
Matrix orthonormal_columns(const Matrix& columns);

/// As many rows as there are columns, which form a well-conditioned square matrix if any do.
std::vector<Index> pivot_rows(const Matrix& columns);

/// Leading singular vectors, as columns.
struct Directions {
  Matrix left;
  Matrix right;
};

/// At most `count`, by subspace iteration from a fixed start: exact where singular values fall off.
Directions leading_directions(const Matrix& matrix, Index count);

/// A^-1 B for a general square A.
Matrix solve_square(const Matrix& a, const Matrix& b);

/// The Cholesky factor of A + shift diag|A|, for a symmetric A. The shift grows from `least_shift`
/// until the sum is positive definite, so a singular or indefinite A still gives a descent step.
class ShiftedCholesky {
 public:
  explicit ShiftedCholesky(Matrix symmetric, double least_shift = 1e-14);
  Vector solve(Vector b) const;

 private:
  Matrix factor_;  // in the lower triangle
};

}  // namespace ohmlens
