#include <cmath>

#include "ohmlens/solver/descent.h"
#include "ohmlens/solver/loop.h"
#include "ohmlens/solver/methods/non_smooth.h"
#include "ohmlens/solver/proximal_model.h"

namespace ohmlens {
namespace {

/// The prox has slope 1 on the free coordinates A, and 0 on the rest I. So p_I = prox_I - x_I and
/// (H_AA + mu I) p_A = -R_A - H_AI p_I. Returns x + p.
Vector newton_point(const Iterate& current, ProximalResidual& residual,
                    const SemismoothNewtonOptions& options,
                    const std::shared_ptr<Evaluation>& terms) {
  const Penalty& penalty = options.penalty;
  const Vector r = residual(current);
  const Vector z = current.x() - residual.steps().cwiseProduct(current.gradient());
  const Vector is_free = penalty.prox_slopes(z, residual.steps());
  const Vector start = (is_free.array() > 0).select(current.x(), penalty.prox(z, residual.steps()));
  const double mu = std::min(options.max_shift, r.cwiseProduct(residual.steps()).norm());
  const LinearMap hessian = curvature_map(terms, Curvature::hessian, mu);
  const double forcing = options.forcing > 0
                             ? options.forcing
                             : std::min(0.1, std::sqrt(residual.relative_norm(current)));
  const CurvatureSystem system{terms, Curvature::hessian, mu,
                               inverse_diagonal(*terms, Curvature::hessian, mu), is_free};
  return start +
         system.step(Vector(r + hessian(start - current.x())), {options.max_cg_iterations, forcing})
             .x.on_host();
}

/// Backtracks along the way to `target`, with each coordinate stopped at its bound or at 0.
Iterate within_signs(const Iterate& from, const Vector& target, const Penalty& penalty) {
  std::optional<Iterate> trial;
  const auto change_at = [&](double length) {
    trial.emplace(from.objective(),
                  penalty.project_keeping_signs(from.x() + length * (target - from.x()), from.x()));
    return change_of_value(from, *trial) + penalty.change(from.x(), trial->x());
  };
  for (int halvings = 0; halvings < 20; ++halvings) {
    if (change_at(std::ldexp(1, -halvings)) < 0) {
      return trial.value();
    }
  }
  return from;
}

}  // namespace

Summary semismooth_newton(const Objective& objective, Vector& x,
                          const SemismoothNewtonOptions& options, const Controls& controls) {
  HessianSampler sampler(options.sampling, objective, Curvature::hessian, "semismooth-newton");
  const Penalty& penalty = options.penalty;
  Random random(controls.seed);
  ProximalResidual residual(penalty, random);
  double lowest = infinity;
  const auto step = [&](const Iterate& current) -> std::optional<Iterate> {
    lowest = std::min(lowest, residual.relative_norm(current));
    Iterate trial(objective, penalty.project(newton_point(current, residual, options,
                                                          sampler.draw(current, random))));
    if (std::isfinite(trial.value()) && residual.relative_norm(trial) < 0.9 * lowest) {
      return trial;
    }
    const Vector z = current.x() - residual.steps().cwiseProduct(current.gradient());
    const std::optional<Iterate> next =
        descend_towards(current, penalty.prox(z, residual.steps()), penalty);
    return next ? within_signs(*next,
                               newton_point(*next, residual, options, sampler.draw(*next, random)),
                               penalty)
                : next;
  };
  return run_loop(objective, x, controls, {step, penalty, std::ref(residual)});
}

}  // namespace ohmlens
