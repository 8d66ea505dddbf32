#pragma once

#include "ohmlens/base/dense.h"
#include "ohmlens/base/random.h"
#include "ohmlens/solver/conjugate_gradient.h"

namespace ohmlens {

inline LinearMap map_of(const Matrix& matrix) {
  return [matrix](const Vector& v) -> Vector { return matrix * v; };
}

inline Matrix identity(Index size) { return Matrix::Identity(size, size); }

inline Matrix inverse_of(const Matrix& matrix) {
  return solve_square(matrix, identity(matrix.rows()));
}

/// Symmetric, with random eigenvectors.
inline Matrix with_eigenvalues(const Vector& values, Random& random) {
  const Matrix vectors = spectrum_of(normal_matrix(values.size(), values.size(), random)).vectors;
  return vectors * values.asDiagonal() * vectors.transpose();
}

inline double lowest_eigenvalue(const Matrix& symmetric) {
  return spectrum_of(symmetric).values[0];
}

}  // namespace ohmlens
