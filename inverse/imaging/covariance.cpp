#include "ohmlens/inverse/imaging/covariance.h"

namespace ohmlens {

Covariance operator+(const Covariance& first, const Covariance& second) {
  const Index count = first.n_normals + second.n_normals;
  return {count,
          [=](const Vector& z) -> Vector {
            return first.colour(z.head(first.n_normals)) + second.colour(z.tail(second.n_normals));
          },
          [=](const Vector& x) {
            Vector z(count);
            z << first.transposed(x), second.transposed(x);
            return z;
          }};
}

Covariance operator*(const Vector& factors, const Covariance& field) {
  return {field.n_normals,
          [=](const Vector& z) -> Vector { return factors.cwiseProduct(field.colour(z)); },
          [=](const Vector& x) { return field.transposed(factors.cwiseProduct(x)); }};
}

Covariance operator*(double factor, const Covariance& field) {
  return {field.n_normals, [=](const Vector& z) -> Vector { return factor * field.colour(z); },
          [=](const Vector& x) -> Vector { return factor * field.transposed(x); }};
}

Covariance covariance_of(const std::shared_ptr<const Prior>& prior) {
  return {prior->size(), [prior](const Vector& z) { return prior->colour(z); },
          [prior](const Vector& x) { return prior->colour_transposed(x); }};
}

}  // namespace ohmlens
