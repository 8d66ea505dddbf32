#pragma once

#include <Eigen/Cholesky>

#include "ohmlens/inverse/imaging/covariance.h"

namespace ohmlens {

/// A Gaussian field of mean zero, once noisy values of some of its entries are known (kriging).
class ConditionedField {
 public:
  /// `values` is NaN where nothing is known, and may be empty.
  ConditionedField(const Covariance& field, const Vector& values, double deviation);

  const Vector& mean() const { return mean_; }
  const Covariance& covariance() const { return covariance_; }
  /// The q for which mean + covariance p = C q, where C is the covariance without the values.
  Vector with_their_pull(Vector pull) const;

 private:
  std::vector<Index> known_;
  Vector values_;
  Matrix to_known_;            // the columns of C for those entries
  Eigen::LLT<Matrix> spread_;  // of the values
  Vector mean_;
  Covariance covariance_;
};

}  // namespace ohmlens
