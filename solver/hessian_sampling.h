#pragma once

#include <string>

#include "ohmlens/solver/iterate.h"

namespace ohmlens {

/// Which terms a curvature matrix is the mean of. A size of n or more means the exact matrix.
struct HessianSampling {
  /// Of the terms. With 0: 5% of them, but at least 20 for each unknown, and twice as many after
  /// each step that had to be shortened.
  double fraction = 0;
  /// With replacement and p_i proportional to |phi_i''| |a_i|^2, instead of uniformly.
  bool by_curvature = false;
  /// If positive, it sets the size instead: |H_S - H| <= accuracy with probability 1 - failure.
  double accuracy = 0;
  double failure = 0.1;
};

class HessianSampler {
 public:
  /// Throws an InputError, which names the method, if the objective cannot be sampled so.
  HessianSampler(const HessianSampling& options, const Objective& objective, Curvature curvature,
                 const std::string& method);

  /// A fresh sample at an iterate. An endless stream of terms is not sampled.
  std::shared_ptr<Evaluation> draw(const Iterate& at, Random& random);
  /// Of the last sample, as a fraction of the terms.
  double fraction() const { return last_fraction_; }
  /// To be called when the last sample gave a poor step. False if the size is fixed or already n.
  bool grow();
  /// Takes a step on a fresh sample, and again on a larger one for as long as it fails.
  std::optional<Iterate> step_on_sample(
      const Iterate& from, Random& random,
      const std::function<std::optional<Iterate>(const std::shared_ptr<Evaluation>&)>& step);

 private:
  HessianSampling options_;
  double growth_ = 1;
  double last_fraction_ = 1;
};

/// 16 K^2 accuracy^-2 ln(2d / failure), rounded up (Xu, Roosta and Mahoney). K is the largest norm
/// of a term's Hessian for uniform sampling, and the mean norm for sampling by curvature.
double hessian_sample_size(double k, double accuracy, double failure, Index dimension);

}  // namespace ohmlens
