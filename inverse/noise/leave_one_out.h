#pragma once

#include "ohmlens/inverse/noise/data_space.h"
#include "ohmlens/inverse/noise/likelihood.h"

namespace ohmlens {

/// The regression's solution, and what it would predict for each reading without that one.
class LeaveOneOut {
 public:
  /// The space must outlive it. `precisions` are the inverse variances of the readings' noise.
  LeaveOneOut(const DataSpace& space, Vector precisions, double prior_precision);
  /// The same with the space's `normal_matrix` for them at hand.
  LeaveOneOut(const DataSpace& space, Vector precisions, double prior_precision, Matrix normal);

  const Vector& residuals() const { return residuals_; }
  /// The share of each reading's prediction that it supplies itself.
  Vector leverages() const { return precisions_.cwiseProduct(variances_); }
  /// For a reading whose noise has this variance.
  Miss miss_of(Index reading, double variance) const;
  /// The rise of the log evidence if the noise of these readings had so much more variance.
  double gain_by_adding(const std::vector<int>& readings, const Vector& variances) const;

  /// A few changes are an update of low rank.
  void set_precisions(const Vector& precisions);

 private:
  friend class FewLeftOut;

  void solve(Matrix normal);

  const DataSpace& space_;
  double prior_precision_;
  Vector precisions_;
  Matrix roots_;  // roots x roots' is the covariance of the predictions
  Vector residuals_;
  Vector variances_;  // of the predictions
};

/// A copy of that fit for a few of its readings, in which a change needs no pass over the others.
class FewLeftOut {
 public:
  FewLeftOut(const LeaveOneOut& fit, const std::vector<int>& readings);

  // Both take a reading's place among the few.
  Miss miss_of(Index place, double variance) const;
  void set_precision(Index place, double precision);

 private:
  Vector precisions_;
  Vector residuals_;
  Matrix covariance_;  // of the predictions
};

}  // namespace ohmlens
