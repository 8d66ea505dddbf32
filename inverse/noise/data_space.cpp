#include "ohmlens/inverse/noise/data_space.h"

#include <Eigen/Cholesky>

#include <algorithm>
#include <cmath>

#include "ohmlens/base/parallel.h"
#include "ohmlens/base/parallel_sum.h"
#include "ohmlens/base/spectral_weights.h"
#include "ohmlens/forward/division/shared_strips.h"
#include "ohmlens/inverse/prior/weight_choice.h"

namespace ohmlens {
namespace {

constexpr Index rows_per_task = 256;

/// Random ones, and the worst readings by themselves, which could otherwise never be explained.
Matrix mixtures_for(const Vector& residuals, Index rank) {
  constexpr Index max_single = 32;
  constexpr double large_residual = 3;
  constexpr double max_residual = 50;  // beyond it, no linear step would reach the reading
  const Eigen::ArrayXd sizes =
      (residuals.array().abs() < max_residual).select(residuals.array().abs(), 0);
  const Index count = residuals.size();
  const Index n_single = std::min(max_single, (sizes > large_residual).count());
  if (rank + n_single >= count) {
    return Matrix::Identity(count, count);
  }
  std::vector<int> worst = first_numbers(count);
  std::ranges::stable_sort(worst, std::greater(), [&](int i) { return sizes[i]; });
  Random random;
  Matrix mixtures = Matrix::Zero(count, rank + n_single);
  mixtures.leftCols(rank).reshaped() = sign_vector(count * rank, random);
  for (Index i = 0; i < n_single; ++i) {
    mixtures(worst[i], rank + i) = std::sqrt(count);
  }
  return mixtures;
}

}  // namespace

Matrix DataSpace::normal_matrix(const Vector& precisions) const {
  const Index size = features.cols();
  if (size == 0) {
    return {};
  }
  return parallel_sum<Matrix>(
      features.rows(), 4, size, size, [&](Index begin, Index end, Matrix& sum) {
        if (const Index count = end - begin; count > 0) {
          const Matrix rows = precisions.segment(begin, count).cwiseSqrt().asDiagonal() *
                              features.middleRows(begin, count);
          sum.selfadjointView<Eigen::Lower>().rankUpdate(rows.transpose());
        }
      });
}

void divide_by_root(Matrix& rows, const Matrix& symmetric) {
  const Eigen::LLT<Matrix> factor(symmetric);
  parallel_ranges(rows.rows(), rows_per_task, [&](Index begin, Index end) {
    factor.matrixU().solveInPlace<Eigen::OnTheRight>(rows.middleRows(begin, end - begin));
  });
}

DataSpace data_space_of(MisfitEvaluation& misfit, const Prior& prior, const Vector& departure,
                        Index rank, const SparseMatrix& trends) {
  constexpr Index block = 128;  // of directions that are held at once
  constexpr double rounding = 1e-13;
  const double unit = std::sqrt((misfit.residual_scales().array() != 0).count());
  const Vector residuals = misfit.weighted_residuals();
  const Index n_readings = residuals.size();
  if (rank == 0) {
    return {Matrix(n_readings, 0), -unit * residuals};
  }
  const Matrix mixtures = mixtures_for(unit * residuals, rank);
  rank = mixtures.cols();
  // The directions are V = R^-1 J' mixtures. The rows hold J V, and last the departure's V'R x.
  Matrix rows(n_readings + 1, rank);
  for (Index first = 0; first < rank; first += block) {
    const Index count = std::min(block, rank - first);
    const Matrix pulls = misfit.transpose_times_columns(mixtures.middleCols(first, count));
    rows.middleCols(first, count) << misfit.jacobian_times_columns(by_shared_strips(
        pulls,
        [&](const Matrix& strip) {
          return prior.colour_strip(prior.colour_transposed_strip(strip));
        },
        misfit.ranks())),
        departure.transpose() * pulls;
  }
  Matrix gram = mixtures.transpose() * rows.topRows(n_readings);  // V'R V
  gram.diagonal().array() += rounding * gram.trace();
  divide_by_root(rows, gram);

  DataSpace space{Matrix(n_readings, rank + trends.cols()),
                  unit * (rows.topRows(n_readings) * rows.row(n_readings).transpose() - residuals),
                  trends.cols()};
  space.features.leftCols(rank) = unit * rows.topRows(n_readings);
  if (trends.cols() > 0) {
    space.features.rightCols(trends.cols()) = unit * misfit.jacobian_times_columns(trends);
  }
  return space;
}

Scales likeliest_scales(const DataSpace& space, const Vector& precisions, Matrix normal,
                        Index count) {
  const auto n = static_cast<double>(count);
  const Index rank = space.rank();
  double total = precisions.dot(space.data.cwiseAbs2()) / n;
  if (rank == 0) {
    return {1, total};
  }
  normal /= n;
  Vector pull = space.features.transpose() * precisions.cwiseProduct(space.data) / n;
  if (const Index m = space.n_trends; m > 0) {  // they are eliminated
    const Eigen::LLT<Matrix> factor(normal.bottomRightCorner(m, m) + Matrix::Identity(m, m) / n);
    const Matrix coupling = factor.matrixL().solve(normal.bottomLeftCorner(m, rank));
    const Vector own = factor.matrixL().solve(pull.tail(m));
    normal.topLeftCorner(rank, rank) -= coupling.transpose() * coupling;
    pull.head(rank) -= coupling.transpose() * own;
    total -= own.squaredNorm();
  }
  const SpectralWeights spectrum =
      spectral_weights(normal.topLeftCorner(rank, rank), pull.head(rank));
  const Eigen::ArrayXd values = spectrum.values.cwiseMax(0);
  const auto trade_off = [&](double weight) {
    const Eigen::ArrayXd shares = spectrum.weights.array() / (values + weight);
    const double objective = std::max(1e-14 * total, total - shares.sum());
    return Compromise{objective - weight * (shares / (values + weight)).sum(), objective,
                      (values / weight).log1p().sum()};
  };
  const double weight =
      choose_weight(trade_off, values.maxCoeff(), {.misfit = 0, .n_readings = count}).weight;
  const double variance =
      (n * trade_off(weight).objective + trust_in_errors) / (n + trust_in_errors);
  return {n * weight / variance, variance};
}

}  // namespace ohmlens
