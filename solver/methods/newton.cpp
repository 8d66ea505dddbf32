#include "ohmlens/solver/methods/newton.h"

#include <cmath>

#include "ohmlens/solver/loop.h"

namespace ohmlens {
namespace {

Summary damped_newton(const std::string& name, Curvature curvature, const Objective& objective,
                      Vector& x, const NewtonOptions& options, const Damping& damping,
                      const Controls& controls) {
  require(options.max_cg_iterations > 0 && options.forcing < 1 && damping.first >= 0, name,
          "at least one CG iteration, a forcing below 1 and a damping of at least 0");
  HessianSampler sampler(options.sampling, objective, curvature, name);
  Random random(controls.seed);
  double mu = damping.first;
  const auto step_on = [&](const Iterate& current, const std::shared_ptr<Evaluation>& terms) {
    const PlacedVector g = current.placed_gradient();
    const CurvatureSystem system{
        terms, curvature, mu,
        options.precondition ? terms->placed_diagonal(curvature).inverses(mu) : PlacedVector()};
    const double forcing =
        options.forcing > 0 ? options.forcing : std::min(0.5, std::sqrt(g.norm()));
    const auto p = system.step(g, {options.max_cg_iterations, forcing});
    std::optional<Iterate> next = descend_along(current, p.x, {options.search});
    const bool is_whole = next && current.placed_x().plus(1, p.x) == next->placed_x();
    if (next && !is_whole) {
      sampler.grow();
    }
    if (next && damping.adapts) {
      const double ratio = is_whole ? change_of_value(current, *next) / p.model : 0;
      mu *= ratio > 0.75 ? 2.0 / 3 : ratio < 0.25 ? 1.5 : 1;
    }
    return next;
  };
  const auto step = [&](const Iterate& current) {
    return sampler.step_on_sample(current, random, std::bind_front(step_on, std::cref(current)));
  };
  return run_loop(objective, x, controls, {step});
}

}  // namespace

Summary newton_cg(const Objective& objective, Vector& x, const NewtonOptions& options,
                  const Controls& controls) {
  return damped_newton("newton-cg", Curvature::hessian, objective, x, options, {0, false},
                       controls);
}

Summary generalized_gauss_newton(const Objective& objective, Vector& x,
                                 const GaussNewtonOptions& options, const Controls& controls) {
  return damped_newton("gauss-newton", Curvature::gauss_newton, objective, x, options.newton,
                       options.damping, controls);
}

Summary natural_gradient(const Objective& objective, Vector& x,
                         const NaturalGradientOptions& options, const Controls& controls) {
  return damped_newton("natural-gradient",
                       options.is_empirical ? Curvature::empirical_fisher : Curvature::fisher,
                       objective, x, options.newton, options.damping, controls);
}

}  // namespace ohmlens
