#include "ohmlens/inverse/imaging/conditioned_field.h"

#include <cmath>

#include "ohmlens/base/by_columns.h"

namespace ohmlens {

ConditionedField::ConditionedField(const Covariance& field, const Vector& values, double deviation)
    : mean_(field.colour(Vector::Zero(field.n_normals))), covariance_(field) {
  for (Index i = 0; i < values.size(); ++i) {
    if (!std::isnan(values[i])) {
      known_.push_back(i);
    }
  }
  if (known_.empty()) {
    return;
  }
  const Index count = std::ssize(known_);
  values_ = values(known_);
  to_known_ = by_strips(selection(mean_.size(), known_),
                        [&](const Matrix& units) { return field.times(units); });
  spread_.compute(to_known_(known_, Eigen::all) +
                  deviation * deviation * Matrix::Identity(count, count));
  const auto gain =
      std::make_shared<const Matrix>(spread_.solve(to_known_.transpose()).transpose());
  mean_ = *gain * values_;
  // A draw, less what noisy values of it would recover.
  covariance_ = {field.n_normals + count,
                 [=, known = known_](const Matrix& z) -> Matrix {
                   const Matrix draws = field.colour(z.topRows(field.n_normals));
                   return draws -
                          *gain * (draws(known, Eigen::all) + deviation * z.bottomRows(count));
                 },
                 [=, known = known_](Matrix x) {
                   const Matrix shares = gain->transpose() * x;
                   x(known, Eigen::all) -= shares;
                   Matrix z(field.n_normals + count, x.cols());
                   z << field.transposed(x), -deviation * shares;
                   return z;
                 }};
}

Vector ConditionedField::with_their_pull(Vector pull) const {
  if (!known_.empty()) {
    const Vector of_values = spread_.solve(values_ - to_known_.transpose() * pull);
    pull(known_) += of_values;
  }
  return pull;
}

}  // namespace ohmlens
