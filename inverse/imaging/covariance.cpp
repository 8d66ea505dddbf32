#include "ohmlens/inverse/imaging/covariance.h"

#include <array>

namespace ohmlens {

namespace {

std::vector<ColumnsMap> terms_of(const Covariance& field) {
  const ColumnsMap whole = [field](const Matrix& x) { return field.times(x); };
  return field.terms.empty() ? std::vector{whole} : field.terms;
}

}  // namespace

Vector Covariance::times(const Vector& x, const Communicator& ranks) const {
  if (terms.empty()) {
    return times(x);
  }
  const auto [first, count] = ranks.share_of(std::ssize(terms));
  Matrix images(x.size(), count);
  parallel_for(count, [&](Index i) { images.col(i) = terms[first + i](x); });
  return ranks.summed<Vector>(images * Vector::Ones(count));
}

Covariance operator+(const Covariance& first, const Covariance& second) {
  const Index count = first.n_normals + second.n_normals;
  std::vector<ColumnsMap> all = terms_of(first);
  all.append_range(terms_of(second));
  return {count,
          [=](const Matrix& z) -> Matrix {
            std::array<Matrix, 2> terms;
            parallel_for(2, [&](Index i) {
              terms.at(i) = i == 0 ? first.colour(z.topRows(first.n_normals))
                                   : second.colour(z.bottomRows(second.n_normals));
            });
            return terms[0] + terms[1];
          },
          [=](const Matrix& x) {
            Matrix z(count, x.cols());
            parallel_for(2, [&](Index i) {
              const Covariance& part = i == 0 ? first : second;
              z.middleRows(i * first.n_normals, part.n_normals) = part.transposed(x);
            });
            return z;
          },
          std::move(all)};
}

Covariance operator*(const Vector& factors, const Covariance& field) {
  return {field.n_normals,
          [=](const Matrix& z) -> Matrix { return factors.asDiagonal() * field.colour(z); },
          [=](const Matrix& x) { return field.transposed(factors.asDiagonal() * x); }};
}

Covariance operator*(double factor, const Covariance& field) {
  return {field.n_normals,
          [=](const Matrix& z) { return Matrix(std::move(field.colour(z) *= factor)); },
          [=](const Matrix& x) { return Matrix(std::move(field.transposed(x) *= factor)); }};
}

Covariance covariance_of(const std::shared_ptr<const Prior>& prior) {
  return {prior->size(), [prior](const Matrix& z) { return prior->colour_strip(z); },
          [prior](const Matrix& x) { return prior->colour_transposed_strip(x); }};
}

}  // namespace ohmlens
