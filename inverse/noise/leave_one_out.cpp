#include "ohmlens/inverse/noise/leave_one_out.h"

#include <Eigen/Cholesky>

#include <algorithm>
#include <cmath>
#include <utility>

namespace ohmlens {
namespace {

constexpr double least_rest = 1e-12;  // of 1 - leverage, against rounding

}  // namespace

LeaveOneOut::LeaveOneOut(const DataSpace& space, Vector precisions, double prior_precision)
    : space_(space), prior_precision_(prior_precision), precisions_(std::move(precisions)) {
  solve();
}

void LeaveOneOut::solve() {
  roots_ = space_.features;
  if (roots_.cols() > 0) {
    Matrix normal = space_.normal_matrix(precisions_);
    normal.diagonal().head(space_.rank()).array() += prior_precision_;
    normal.diagonal().tail(space_.n_trends).array() += 1;
    divide_by_root(roots_, normal);
  }
  residuals_ = space_.data - roots_ * (roots_.transpose() * precisions_.cwiseProduct(space_.data));
  variances_ = roots_.rowwise().squaredNorm();
}

Miss LeaveOneOut::miss_of(Index reading, double variance) const {
  const double rest = std::max(least_rest, 1 - precisions_[reading] * variances_[reading]);
  return {residuals_[reading] / (rest * std::sqrt(variance)),
          variances_[reading] / (rest * variance)};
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

void LeaveOneOut::set_precisions(const Vector& precisions) {
  // An update passes over the roots at about a tenth of the speed of a product of matrices.
  if ((precisions.array() != precisions_.array()).count() > roots_.cols() / 10) {
    precisions_ = precisions;
    solve();
  }
  for (Index i = 0; i < precisions.size(); ++i) {
    if (precisions[i] != precisions_[i]) {
      update(i, precisions[i]);
    }
  }
}

void LeaveOneOut::update(Index reading, double precision) {
  const double change = precision - std::exchange(precisions_[reading], precision);
  const double growth = std::max(least_rest, 1 + change * variances_[reading]);
  const Vector root = roots_.row(reading);
  const Vector covariances = roots_ * root;
  residuals_ -= (change / growth * residuals_[reading]) * covariances;
  variances_ -= change / growth * covariances.cwiseAbs2();
  roots_.noalias() -= (change / (growth + std::sqrt(growth)) * covariances) * root.transpose();
}

}  // namespace ohmlens
