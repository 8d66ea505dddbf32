#include "ohmlens/solver/hessian_sampling.h"

#include <cmath>

#include "ohmlens/solver/loop.h"

namespace ohmlens {

void HessianSampling::validate(const Objective& objective, const std::string& method) const {
  require(fraction >= 0 && fraction <= 1, method, "a sample fraction from 0 to 1");
  require(accuracy >= 0 && failure > 0 && failure < 1, method,
          "an accuracy of at least 0, and a failure probability between 0 and 1");
  if (by_curvature || accuracy > 0) {
    require_linear_model(objective, method + ", to sample by curvature or to an accuracy,");
  }
}

std::shared_ptr<Evaluation> HessianSampling::draw(const Iterate& at, Random& random) const {
  const double n = at.objective().n_terms().value_or(0);
  const Index dimension = at.x().size();
  const Vector norms =
      by_curvature || accuracy > 0 ? checked_finite(at.exact()->term_curvatures()) : Vector();
  double size = fraction > 0 ? fraction * n : std::max(0.05 * n, 20.0 * dimension);
  if (accuracy > 0) {
    size = hessian_sample_size(by_curvature ? norms.mean() : norms.maxCoeff(), accuracy, failure,
                               dimension);
  }
  size = std::max(1.0, std::round(size));
  if (size >= n) {
    return at.exact();
  }
  return at.on(by_curvature ? draw_by_importance(norms, size, random)
                            : draw_sample(at.objective().n_terms(), size, random));
}

double hessian_sample_size(double k, double accuracy, double failure, Index dimension) {
  return std::ceil(16 * std::pow(k / accuracy, 2) * std::log(2 * dimension / failure));
}

}  // namespace ohmlens
