#pragma once

#include <span>

#include "ohmlens/inverse/data/misfit.h"
#include "ohmlens/inverse/imaging/covariance.h"

namespace ohmlens {

/// The combinations of the readings that sense the ground best, linearized at one model:
/// values = B x + noise of unit variance, where x is the departure from the reference.
class LinearReadings {
 public:
  /// At a model with this `departure`. `guide` says roughly what the ground is like.
  LinearReadings(MisfitEvaluation& misfit, const Vector& departure, const Covariance& guide,
                 Index rank);

  /// B C B': the covariance of the values that a field causes.
  Matrix spread_by(const Covariance& field) const;
  /// The factors on these spreads under which the values are likeliest. Each is drawn towards 1, as
  /// if by one further observation.
  Vector likeliest_factors(std::span<const Matrix> spreads) const;

  /// Draws of the posterior's error, as columns, for a field and its spread.
  Matrix errors_under(const Covariance& field, const Matrix& spread, Index count,
                      Random& random) const;
  /// The weight of the prior at which a misfit's minimum is that posterior's mean.
  double weight() const { return weight_; }

 private:
  Communicator ranks_;
  Eigen::MatrixXf pulls_;  // B'; it is the largest array of a run's last stage
  Vector values_;
  double weight_;
};

Matrix weighted_sum(const Vector& factors, std::span<const Matrix> matrices);

}  // namespace ohmlens
