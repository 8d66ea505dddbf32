#pragma once

#include <string>

#include "ohmlens/solver/iterate.h"

namespace ohmlens {

/// Which terms a curvature matrix is the mean of. A size of n or more means the exact matrix.
struct HessianSampling {
  /// Of the terms. With 0: 5% of them, but at least 20 for each unknown.
  double fraction = 0;
  /// With replacement and p_i proportional to |phi_i''| |a_i|^2, instead of uniformly.
  bool by_curvature = false;
  /// If positive, it sets the size instead: |H_S - H| <= accuracy with probability 1 - failure.
  double accuracy = 0;
  double failure = 0.1;

  void validate(const Objective& objective, const std::string& method) const;
  /// A fresh sample at an iterate. An endless stream of terms is not sampled.
  std::shared_ptr<Evaluation> draw(const Iterate& at, Random& random) const;
};

/// 16 K^2 accuracy^-2 ln(2d / failure), rounded up (Xu, Roosta and Mahoney). K is the largest norm
/// of a term's Hessian for uniform sampling, and the mean norm for sampling by curvature.
double hessian_sample_size(double k, double accuracy, double failure, Index dimension);

}  // namespace ohmlens
