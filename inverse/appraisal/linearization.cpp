#include "ohmlens/inverse/appraisal/linearization.h"

#include "ohmlens/base/by_columns.h"
#include "ohmlens/base/dense.h"
#include "ohmlens/base/random.h"
#include "ohmlens/inverse/methods/regularized_step.h"

namespace ohmlens {

Linearization::Linearization(MisfitEvaluation& misfit, const Prior& prior, Index max_rank,
                             std::uint64_t seed)
    : scales_(misfit.residual_scales()) {
  const auto coloured = [&](const Matrix& z) {
    return by_strips(z, [&](const Matrix& strip) { return prior.colour_strip(strip); });
  };
  const auto transposed = [&](const Matrix& w) {
    return by_strips(misfit.transpose_times_columns(w),
                     [&](const Matrix& strip) { return prior.colour_transposed_strip(strip); });
  };
  const Index n_readings = scales_.size();
  Random random(seed);
  const Matrix range = 3 * max_rank >= 2 * n_readings
                           ? Matrix(Matrix::Identity(n_readings, n_readings))
                           : orthonormal_columns(misfit.jacobian_times_columns(
                                 coloured(normal_matrix(prior.size(), max_rank, random))));
  const Matrix projection = transposed(range);  // B'Q
  const Spectrum spectrum = spectrum_of(projection.transpose() * projection);
  // The Jacobian has single precision.
  const Index rank = (spectrum.values.array() > 1e-13 * spectrum.values.maxCoeff()).count();
  values_ = spectrum.values.tail(rank).reverse();
  const Matrix turn = spectrum.vectors.rightCols(rank).rowwise().reverse();
  left_ = range * turn;
  directions_ = projection * (turn * values_.cwiseSqrt().cwiseInverse().asDiagonal());
  changes_ = coloured(directions_);
}

double Linearization::weight_for(const Matrix& differences, double target_chi2) const {
  const Matrix residuals = scales_.asDiagonal() * differences;
  const Eigen::ArrayXd powers = (left_.transpose() * residuals).array().square().rowwise().mean();
  const double outside = std::max(0.0, residuals.squaredNorm() / residuals.cols() - powers.sum());
  const auto trade_off = [&](double weight) {
    const Eigen::ArrayXd unfitted = weight / (values_.array() + weight);
    return Compromise{outside + (unfitted.square() * powers).sum(),
                      outside + (unfitted * powers).sum(), -unfitted.log().sum()};
  };
  return choose_weight(trade_off, values_[0],
                       {target_chi2, 0, (scales_.array() != 0).count(), target_chi2})
      .weight;
}

Matrix Linearization::reconstruction_matrix(double weight) const {
  const Vector gains = values_.array().sqrt() / (values_.array() + weight);
  return changes_ * (gains.asDiagonal() * left_.transpose() * scales_.asDiagonal());
}

Index max_rank_of(const Protocol& protocol) {
  const Index count = std::ssize(electrodes_in(protocol));
  return std::min(count * (count + 1) / 2, std::ssize(protocol.readings));
}

}  // namespace ohmlens
