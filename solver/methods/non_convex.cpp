#include "ohmlens/solver/methods/non_convex.h"

#include <cmath>

#include "ohmlens/solver/loop.h"
#include "ohmlens/solver/subproblem.h"

namespace ohmlens {
namespace {

constexpr int max_rejections = 100;

class RestrainedNewton {
 public:
  RestrainedNewton(const NonConvexOptions& options, const HessianSampler& sampler,
                   const Restraint& restraint, std::uint64_t seed)
      : options_(options), sampler_(sampler), restraint_(restraint), random_(seed) {}

  bool is_minimum(const Iterate& current, double gradient_tolerance) {
    const double tolerance = options_.curvature_tolerance > 0 ? options_.curvature_tolerance
                                                              : std::sqrt(gradient_tolerance);
    Eigenpair lowest =
        lowest_eigenpair(curvature_map(terms_at(current), options_.curvature), current.x().size(),
                         tolerance / 2, options_.max_inner_iterations, random_);
    escape_ = lowest.value < -tolerance ? std::move(lowest.vector) : Vector();
    return escape_.size() == 0;
  }

  std::optional<Iterate> step(const Iterate& current) {
    const Vector& g = current.gradient();
    const CurvatureSystem hessian{terms_at(current), options_.curvature};
    terms_ = nullptr;
    const Vector escape = std::exchange(escape_, {});
    std::optional<KrylovModel> krylov;
    if (restraint_.sigma > 0 || escape.size() > 0) {
      krylov.emplace(curvature_map(hessian.terms, hessian.curvature), g,
                     options_.max_inner_iterations);
    }
    double change = 0;
    for (int rejections = 0; rejections < max_rejections; ++rejections) {
      const ModelStep step =
          krylov ? krylov->minimize(restraint_, 0.1, escape) : steihaug(hessian, g);
      Iterate trial = current.moved(step.s);
      change = change_of_value(current, trial);
      const double rho = change / step.value;
      if (std::isfinite(rho) && rho >= 1e-4 && change < 0) {
        loosen(rho >= 0.8 ? 2 : 1.2);
        if (rejections > 0) {
          sampler_.grow();
        }
        return trial;
      }
      if (trial.x() == current.x()) {
        break;
      }
      // Halving a radius that the step does not reach would only repeat the step.
      do {
        loosen(0.5);
      } while (restraint_.sigma == 0 && restraint_.radius > step.s.norm());
    }
    checked_finite(change);
    return std::nullopt;
  }

 private:
  /// The test for a minimum and the step after it share one sample.
  const std::shared_ptr<Evaluation>& terms_at(const Iterate& current) {
    if (!terms_) {
      terms_ = sampler_.draw(current, random_);
    }
    return terms_;
  }

  ModelStep steihaug(const CurvatureSystem& hessian, const Vector& g) const {
    const auto result = hessian.step(
        PlacedVector::view_of(g),
        {options_.max_inner_iterations, std::min(0.5, std::sqrt(g.norm())), restraint_.radius});
    return {result.x.on_host(), result.model};
  }

  void loosen(double factor) {
    if (restraint_.sigma > 0) {
      restraint_.sigma = std::max(1e-12, restraint_.sigma / factor);
    } else {
      restraint_.radius = std::min(1e100, restraint_.radius * factor);
    }
  }

  const NonConvexOptions& options_;
  HessianSampler sampler_;
  Restraint restraint_;
  Random random_;
  std::shared_ptr<Evaluation> terms_;
  Vector escape_;
};

Summary restrained_newton(const std::string& name, const Objective& objective, Vector& x,
                          const NonConvexOptions& options, const Restraint& restraint,
                          const Controls& controls) {
  require(restraint.radius > 0 && (restraint.sigma > 0 || restraint.radius < infinity) &&
              options.max_inner_iterations > 0,
          name, "a positive first radius or sigma, and at least one inner iteration");
  const HessianSampler sampler(options.sampling, objective, options.curvature, name);
  RestrainedNewton method(options, sampler, restraint, controls.seed);
  Method loop{std::bind_front(&RestrainedNewton::step, &method)};
  loop.is_minimum = std::bind_front(&RestrainedNewton::is_minimum, &method);
  return run_loop(objective, x, controls, loop);
}

}  // namespace

Summary trust_region(const Objective& objective, Vector& x, const TrustRegionOptions& options,
                     const Controls& controls) {
  return restrained_newton("trust-region", objective, x, options.model,
                           {.radius = options.first_radius}, controls);
}

Summary arc(const Objective& objective, Vector& x, const ArcOptions& options,
            const Controls& controls) {
  return restrained_newton("arc", objective, x, options.model, {.sigma = options.first_sigma},
                           controls);
}

}  // namespace ohmlens
