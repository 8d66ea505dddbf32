#include "ohmlens/inverse/imaging/linear_readings.h"

#include <Eigen/Cholesky>

#include <cmath>

#include "ohmlens/base/by_columns.h"
#include "ohmlens/base/dense.h"

namespace ohmlens {
namespace {

/// Orthonormal columns near the leading eigenvectors of J C J'.
Matrix leading_combinations(MisfitEvaluation& misfit, const Covariance& guide, Index rank) {
  const Index count = misfit.predicted().size();
  if (3 * rank >= 2 * count) {
    return Matrix::Identity(count, count);
  }
  Random random;
  const Matrix changes = by_strips(
      sign_vector(guide.n_normals * rank, random).reshaped(guide.n_normals, rank), guide.colour);
  return orthonormal_columns(misfit.jacobian_times_columns(changes));
}

Eigen::LLT<Matrix> with_noise(Matrix spread) {
  spread.diagonal().array() += 1 + 1e-14 * spread.trace();
  return Eigen::LLT<Matrix>(spread);
}

}  // namespace

Matrix weighted_sum(const Vector& factors, std::span<const Matrix> matrices) {
  Matrix sum = factors[0] * matrices[0];
  for (Index j = 1; j < factors.size(); ++j) {
    sum += factors[j] * matrices[j];
  }
  return sum;
}

LinearReadings::LinearReadings(MisfitEvaluation& misfit, const Vector& departure,
                               const Covariance& guide, Index rank)
    : weight_(std::max(1.0, misfit.value()) /  // what a fit leaves counts as noise
              static_cast<double>((misfit.residual_scales().array() != 0).count())) {
  const Matrix combinations = leading_combinations(misfit, guide, rank) / std::sqrt(weight_);
  pulls_ = misfit.transpose_times_columns(combinations);
  values_ = pulls_.transpose() * departure - combinations.transpose() * misfit.weighted_residuals();
}

Matrix LinearReadings::spread_by(const Covariance& field) const {
  const Matrix root = by_strips(pulls_, field.transposed);
  Matrix spread = Matrix::Zero(root.cols(), root.cols());
  spread.selfadjointView<Eigen::Lower>().rankUpdate(root.transpose());
  return spread.selfadjointView<Eigen::Lower>();
}

// MacKay's iteration: a variance is the squared size of its part over the number of directions that
// the values fix in it.
Vector LinearReadings::likeliest_factors(std::span<const Matrix> spreads) const {
  constexpr int max_passes = 12;
  constexpr double settled = 0.1;  // of the logarithm of any factor
  const Matrix identity = Matrix::Identity(values_.size(), values_.size());
  Vector factors = Vector::Ones(std::ssize(spreads));
  for (int pass = 0; pass < max_passes; ++pass) {
    const Matrix inverse = with_noise(weighted_sum(factors, spreads)).solve(identity);
    const Vector pull = inverse * values_;
    const Vector before = factors;
    for (Index j = 0; j < factors.size(); ++j) {
      const double n_fixed = std::max(0.0, before[j] * inverse.cwiseProduct(spreads[j]).sum());
      const double squared_size = before[j] * before[j] * std::abs(pull.dot(spreads[j] * pull));
      factors[j] = (squared_size + 1) / (n_fixed + 1);
    }
    if (factors.cwiseQuotient(before).array().log().abs().maxCoeff() < settled) {
      break;
    }
  }
  return factors;
}

// A draw of the prior, less what noisy values of it would recover.
Matrix LinearReadings::errors_under(const Covariance& field, const Matrix& spread, Index count,
                                    Random& random) const {
  const auto signs = [&](Index size) -> Matrix {
    return sign_vector(size * count, random).reshaped(size, count);
  };
  const Matrix draws = by_strips(signs(field.n_normals), field.colour);
  const Matrix values = pulls_.transpose() * draws + signs(values_.size());
  return draws - by_strips(pulls_ * with_noise(spread).solve(values),
                           [&](const Matrix& strip) { return field.times(strip); });
}

}  // namespace ohmlens
