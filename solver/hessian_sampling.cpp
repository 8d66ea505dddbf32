#include "ohmlens/solver/hessian_sampling.h"

#include <cmath>

#include "ohmlens/solver/loop.h"

namespace ohmlens {

HessianSampler::HessianSampler(const HessianSampling& options, const Objective& objective,
                               Curvature curvature, const std::string& method)
    : options_(options) {
  require_curvature(objective, curvature, method);
  require(options.fraction >= 0 && options.fraction <= 1, method, "a sample fraction from 0 to 1");
  require(options.accuracy >= 0 && options.failure > 0 && options.failure < 1, method,
          "an accuracy of at least 0, and a failure probability between 0 and 1");
  if (options.by_curvature || options.accuracy > 0) {
    require_linear_model(objective, method + ", to sample by curvature or to an accuracy,");
  }
}

std::shared_ptr<Evaluation> HessianSampler::draw(const Iterate& at, Random& random) {
  const auto [fraction, by_curvature, accuracy, failure] = options_;
  const double n = at.objective().n_terms().value_or(0);
  const Index dimension = at.placed_x().size();
  const Vector norms =
      by_curvature || accuracy > 0 ? checked_finite(at.exact()->term_curvatures()) : Vector();
  double size = fraction > 0 ? fraction * n : growth_ * std::max(0.05 * n, 20.0 * dimension);
  if (accuracy > 0) {
    size = hessian_sample_size(by_curvature ? norms.mean() : norms.maxCoeff(), accuracy, failure,
                               dimension);
  }
  size = std::max(1.0, std::round(size));
  last_fraction_ = size < n ? size / n : 1;
  if (size >= n) {
    return at.exact();
  }
  return at.on(by_curvature ? draw_by_importance(norms, size, random)
                            : draw_sample(at.objective().n_terms(), size, random));
}

bool HessianSampler::grow() {
  const bool can_grow = options_.fraction == 0 && options_.accuracy == 0 && last_fraction_ < 1;
  growth_ *= can_grow ? 2 : 1;
  return can_grow;
}

std::optional<Iterate> HessianSampler::step_on_sample(
    const Iterate& from, Random& random,
    const std::function<std::optional<Iterate>(const std::shared_ptr<Evaluation>&)>& step) {
  std::optional<Iterate> next;
  do {
    next = step(draw(from, random));
  } while (!next && grow());
  return next;
}

double hessian_sample_size(double k, double accuracy, double failure, Index dimension) {
  return std::ceil(16 * std::pow(k / accuracy, 2) * std::log(2 * dimension / failure));
}

}  // namespace ohmlens
