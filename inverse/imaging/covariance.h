#pragma once

#include "ohmlens/forward/communicator.h"
#include "ohmlens/inverse/prior/prior.h"

namespace ohmlens {

/// A Gaussian field, as the image L z of independent normal numbers. Unlike a `Prior` it needs no
/// inverse, so fields can be added.
struct Covariance {
  Index n_normals;
  ColumnsMap colour;  // L, on one column or a strip of them
  ColumnsMap transposed;
  std::vector<ColumnsMap> terms;  // of a sum of fields: the covariance of each

  /// L L' x
  Matrix times(const Matrix& x) const { return colour(transposed(x)); }
  /// The same for one vector, with the terms shared among ranks and threads.
  Vector times(const Vector& x, const Communicator& ranks) const;
};

/// Of the sum of independent fields.
Covariance operator+(const Covariance& first, const Covariance& second);
/// Of a field whose values are multiplied by these factors.
Covariance operator*(const Vector& factors, const Covariance& field);
Covariance operator*(double factor, const Covariance& field);

/// Independent values of unit variance.
inline Covariance white_noise(Index size) { return {size, std::identity(), std::identity()}; }
Covariance covariance_of(const std::shared_ptr<const Prior>& prior);

}  // namespace ohmlens
