#pragma once

#include "ohmlens/base/dense.h"
#include "ohmlens/solver/iterate.h"
#include "ohmlens/solver/linear_model.h"

namespace ohmlens {

/// An approximate inverse Hessian of a linear model, which follows a run. It starts as the inverse
/// diagonal. It becomes the Cholesky factor of a Hessian sampled by curvature once that costs less
/// than the iterations that it would save. Costs are counted, not timed, so runs repeat.
class Preconditioner {
 public:
  Preconditioner(const LinearModel& model, std::uint64_t seed);

  /// To be called at each iterate. True if it has just factorized a Hessian.
  bool follow(const Iterate& current);
  Vector operator()(const Vector& v) const;

 private:
  /// Until the scaled gradient is 1e-8 of its first value, at the recent rate.
  double iterations_left() const;
  /// In gradients.
  double factor_cost() const { return fixed_cost_ + row_cost_ * sample_size_; }
  void factorize(const Iterate& current);

  const LinearModel& model_;
  Random random_;
  double sample_size_;
  double row_cost_;    // of one row of the sample
  double fixed_cost_;  // infinite if the factor would take too much memory
  Vector scales_;
  std::optional<ShiftedCholesky> factor_;
  Vector first_scales_;
  std::vector<double> progress_;  // log g'D^-1 g at each iterate, with the first diagonal
  Index last_factorized_ = 0;
};

}  // namespace ohmlens
