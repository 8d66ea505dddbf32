#include "ohmlens/solver/descent.h"
#include "ohmlens/solver/loop.h"
#include "ohmlens/solver/methods/non_smooth.h"
#include "ohmlens/solver/proximal_model.h"

namespace ohmlens {

Summary proximal_newton(const Objective& objective, Vector& x, const ProximalNewtonOptions& options,
                        const Controls& controls) {
  require_curvature(objective, Curvature::hessian, "proximal-newton");
  options.sampling.validate(objective, "proximal-newton");
  Random random(controls.seed);
  ProximalResidual residual(options.penalty, random);
  const auto step = [&](const Iterate& current) {
    const std::shared_ptr<Evaluation> terms = options.sampling.draw(current, random);
    const ProximalModel model{current.x(), current.gradient(),
                              curvature_map(terms, Curvature::hessian), options.penalty,
                              safe_steps(terms, current.x().size(), random)};
    const double reduction = std::min(0.1, residual.relative_norm(current));
    return descend_towards(current, model.minimize(reduction, options.max_inner_iterations),
                           options.penalty);
  };
  return run_loop(objective, x, controls, {step, options.penalty, std::ref(residual)});
}

}  // namespace ohmlens
