#pragma once

#include "ohmlens/base/types.h"

namespace ohmlens {

/// The eigenvalues of a matrix A, and the square of a vector b's part along each eigenvector. So
/// b' f(A) b is the sum of weight x f(value).
struct SpectralWeights {
  Vector values;
  Vector weights;
};

/// From the lower triangle of a symmetric matrix, several times sooner than its eigenvectors.
SpectralWeights spectral_weights(const Matrix& symmetric, const Vector& b);

}  // namespace ohmlens
