#include "ohmlens/inverse/imaging/linear_readings.h"

#include <Eigen/Cholesky>

#include <cmath>

#include "ohmlens/base/dense.h"
#include "ohmlens/base/parallel_sum.h"
#include "ohmlens/forward/division/shared_strips.h"

namespace ohmlens {
namespace {

constexpr Index columns_at_once = 64;
constexpr Index rows_at_once = 1024;

/// Runs add(first row, rows, sum) on strips of rows in double precision, on all ranks and threads.
template <class Term>
Matrix sum_over_rows(const Eigen::MatrixXf& matrix, Index n_columns, const Communicator& ranks,
                     const Term& add) {
  const auto [first, count] = ranks.share_of(matrix.rows());
  return ranks.summed(parallel_sum<Matrix>(
      count, 4, matrix.cols(), n_columns, [&](Index begin, Index end, Matrix& sum) {
        for (Index row = first + begin; row < first + end; row += rows_at_once) {
          const Index height = std::min(rows_at_once, first + end - row);
          add(row, matrix.middleRows(row, height).cast<double>().eval(), sum);
        }
      }));
}

/// Orthonormal columns near the leading eigenvectors of J C J'.
Matrix leading_combinations(MisfitEvaluation& misfit, const Covariance& guide, Index rank) {
  const Index count = misfit.predicted().size();
  if (3 * rank >= 2 * count) {
    return Matrix::Identity(count, count);
  }
  Random random;
  Matrix images(count, rank);
  for (Index first = 0; first < rank; first += columns_at_once) {
    const Index width = std::min(columns_at_once, rank - first);
    images.middleCols(first, width) = misfit.jacobian_times_columns(by_shared_strips(
        sign_vector(guide.n_normals * width, random).reshaped(guide.n_normals, width), guide.colour,
        misfit.ranks()));
  }
  return orthonormal_columns(images);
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
    : ranks_(misfit.ranks()),
      weight_(std::max(1.0, misfit.value()) /  // what a fit leaves counts as noise
              static_cast<double>((misfit.residual_scales().array() != 0).count())) {
  const Matrix combinations = leading_combinations(misfit, guide, rank) / std::sqrt(weight_);
  pulls_.resize(departure.size(), combinations.cols());
  prefer_huge_pages(pulls_);
  values_ = -combinations.transpose() * misfit.weighted_residuals();
  for (Index first = 0; first < pulls_.cols(); first += columns_at_once) {
    const Index width = std::min(columns_at_once, pulls_.cols() - first);
    const Matrix pulls = misfit.transpose_times_columns(combinations.middleCols(first, width));
    values_.segment(first, width) += pulls.transpose() * departure;
    pulls_.middleCols(first, width) = pulls.cast<float>();
  }
}

Matrix LinearReadings::spread_by(const Covariance& field) const {
  constexpr Index strip = 32;
  Eigen::MatrixXf root(field.n_normals, pulls_.cols());
  prefer_huge_pages(root);
  const auto [first, count] = ranks_.share_of(root.cols());
  root.leftCols(first).setZero();
  root.rightCols(root.cols() - first - count).setZero();
  parallel_ranges(count, strip, [&](Index begin, Index end) {
    root.middleCols(first + begin, end - begin) =
        field.transposed(pulls_.middleCols(first + begin, end - begin).cast<double>())
            .cast<float>();
  });
  const auto add = [](Index /*first*/, const Matrix& rows, Matrix& sum) {
    sum.selfadjointView<Eigen::Lower>().rankUpdate(rows.transpose());
  };
  return sum_over_rows(ranks_.summed(std::move(root)), pulls_.cols(), ranks_, add)
      .selfadjointView<Eigen::Lower>();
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
  const auto add = [&](Index first, const Matrix& rows, Matrix& sum) {
    sum.noalias() += rows.transpose() * draws.middleRows(first, rows.rows());
  };
  const Matrix shares =
      with_noise(spread).solve(sum_over_rows(pulls_, count, ranks_, add) + signs(values_.size()));
  Matrix pulls(pulls_.rows(), count);
  parallel_ranges(pulls.rows(), rows_at_once, [&](Index begin, Index end) {
    pulls.middleRows(begin, end - begin).noalias() =
        pulls_.middleRows(begin, end - begin).cast<double>().eval() * shares;
  });
  return draws - by_strips(pulls, [&](const Matrix& strip) { return field.times(strip); });
}

}  // namespace ohmlens
