#include "ohmlens/inverse/noise/leave_one_out.h"

#include <Eigen/Cholesky>

#include <algorithm>
#include <cmath>
#include <utility>

#include "ohmlens/base/parallel.h"

namespace ohmlens {
namespace {

constexpr double least_rest = 1e-12;  // of 1 - leverage, against rounding
constexpr Index rows_in_cache = 128;

/// For a prediction with this `doubt` as its variance.
Miss miss_without_itself(double residual, double precision, double doubt, double variance) {
  const double rest = std::max(least_rest, 1 - precision * doubt);
  return {residual / (rest * std::sqrt(variance)), doubt / (rest * variance)};
}

}  // namespace

LeaveOneOut::LeaveOneOut(const DataSpace& space, Vector precisions, double prior_precision)
    : space_(space), prior_precision_(prior_precision), precisions_(std::move(precisions)) {
  solve(space_.normal_matrix(precisions_));
}

LeaveOneOut::LeaveOneOut(const DataSpace& space, Vector precisions, double prior_precision,
                         Matrix normal)
    : space_(space), prior_precision_(prior_precision), precisions_(std::move(precisions)) {
  solve(std::move(normal));
}

void LeaveOneOut::solve(Matrix normal) {
  roots_ = space_.features;
  if (roots_.cols() > 0) {
    normal.diagonal().head(space_.rank()).array() += prior_precision_;
    normal.diagonal().tail(space_.n_trends).array() += 1;
    divide_by_root(roots_, normal);
  }
  residuals_ = space_.data - roots_ * (roots_.transpose() * precisions_.cwiseProduct(space_.data));
  variances_ = roots_.rowwise().squaredNorm();
}

Miss LeaveOneOut::miss_of(Index reading, double variance) const {
  return miss_without_itself(residuals_[reading], precisions_[reading], variances_[reading],
                             variance);
}

double LeaveOneOut::gain_by_adding(const std::vector<int>& readings,
                                   const Vector& variances) const {
  // For the added variances D, the block Q of the data's inverse covariance and its product a with
  // the data, it is (a' (Q + D^-1)^-1 a - ln det(I + D Q)) / 2.
  const Vector scales = precisions_(readings).cwiseProduct(variances.cwiseSqrt());
  const Matrix roots = scales.asDiagonal() * roots_(readings, Eigen::all);
  Matrix block = Vector(precisions_(readings).cwiseProduct(variances).array() + 1).asDiagonal();
  block.selfadjointView<Eigen::Lower>().rankUpdate(roots, -1);
  const Eigen::LLT<Matrix> factor(block);
  return factor.matrixL().solve(scales.cwiseProduct(residuals_(readings))).squaredNorm() / 2 -
         factor.matrixLLT().diagonal().array().log().sum();
}

// Each change turns the roots by I - a v v', where v is the reading's own root by then. All of them
// make I - turns own', which takes one pass over the roots.
void LeaveOneOut::set_precisions(const Vector& precisions) {
  const Index count = (precisions.array() != precisions_.array()).count();
  if (count > roots_.cols() / 2) {
    precisions_ = precisions;
    solve(space_.normal_matrix(precisions_));
    return;
  }
  Matrix turns(roots_.cols(), count);
  Matrix own(roots_.cols(), count);
  Vector shift = Vector::Zero(roots_.cols());  // the residuals lose the old roots times it
  for (Index i = 0, done = 0; done < count; ++i) {
    if (const double change = precisions[i] - precisions_[i]; change != 0) {
      const Vector old = roots_.row(i);
      const Vector root = old - own.leftCols(done) * (turns.leftCols(done).transpose() * old);
      const Vector turned = root - turns.leftCols(done) * (own.leftCols(done).transpose() * root);
      const double growth = std::max(least_rest, 1 + change * root.squaredNorm());
      shift += change / growth * (residuals_[i] - old.dot(shift)) * turned;
      turns.col(done) = change / (growth + std::sqrt(growth)) * turned;
      own.col(done++) = root;
    }
  }
  precisions_ = precisions;
  parallel_ranges(count > 0 ? roots_.rows() : 0, rows_in_cache, [&](Index begin, Index end) {
    auto rows = roots_.middleRows(begin, end - begin);
    residuals_.segment(begin, end - begin).noalias() -= rows * shift;
    rows.noalias() -= Matrix(rows * turns) * own.transpose();
    auto variances = variances_.segment(begin, end - begin).setZero();
    for (const auto& column : rows.colwise()) {
      variances += column.cwiseAbs2();
    }
  });
}

FewLeftOut::FewLeftOut(const LeaveOneOut& fit, const std::vector<int>& readings)
    : precisions_(fit.precisions_(readings)), residuals_(fit.residuals_(readings)) {
  const Matrix roots = fit.roots_(readings, Eigen::all);
  covariance_ = roots * roots.transpose();
}

Miss FewLeftOut::miss_of(Index place, double variance) const {
  return miss_without_itself(residuals_[place], precisions_[place],
                             std::max(0.0, covariance_(place, place)), variance);
}

void FewLeftOut::set_precision(Index place, double precision) {
  const double change = precision - std::exchange(precisions_[place], precision);
  const Vector column = covariance_.col(place);
  const Vector gains = change / std::max(least_rest, 1 + change * column[place]) * column;
  residuals_ -= residuals_[place] * gains;
  covariance_.noalias() -= gains * column.transpose();
}

}  // namespace ohmlens
