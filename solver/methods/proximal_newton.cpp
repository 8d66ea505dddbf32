#include "ohmlens/solver/descent.h"
#include "ohmlens/solver/loop.h"
#include "ohmlens/solver/methods/non_smooth.h"
#include "ohmlens/solver/proximal_model.h"

namespace ohmlens {

namespace {

/// FISTA takes hundreds of products, so a Hessian that is smaller than its sample is formed first.
Matrix formed_hessian(Evaluation& terms, const Iterate& at, double fraction) {
  const Index d = at.x().size();
  const auto* model = dynamic_cast<const LinearModel*>(&at.objective());
  const bool pays =
      model != nullptr &&
      (d <= 100 || (d <= 2000 && d * d <= 2 * fraction * model->rows().entries().values.size()));
  return pays ? checked_finite(terms.submatrix(Curvature::hessian, all_coordinates(d))) : Matrix();
}

}  // namespace

Summary proximal_newton(const Objective& objective, Vector& x, const ProximalNewtonOptions& options,
                        const Controls& controls) {
  HessianSampler sampler(options.sampling, objective, Curvature::hessian, "proximal-newton");
  Random random(controls.seed);
  ProximalResidual residual(options.penalty, random);
  const auto step = [&](const Iterate& current) {
    return sampler.step_on_sample(current, random, [&](const std::shared_ptr<Evaluation>& terms) {
      const Matrix matrix = formed_hessian(*terms, current, sampler.fraction());
      const LinearMap hessian =
          matrix.size() > 0 ? [&](const Vector& v) -> Vector { return matrix * v; }
                            : curvature_map(terms, Curvature::hessian);
      const ProximalModel model{
          current.x(),
          current.gradient(),
          hessian,
          options.penalty,
          safe_steps(hessian, inverse_diagonal(*terms, Curvature::hessian), x.size(), random),
          matrix};
      const Vector target = model.minimize(std::min(0.1, residual.relative_norm(current)),
                                           options.max_inner_iterations);
      std::optional<Iterate> next = descend_towards(current, target, options.penalty);
      if (next && next->x() != target) {
        sampler.grow();
      }
      return next;
    });
  };
  return run_loop(objective, x, controls, {step, options.penalty, std::ref(residual)});
}

}  // namespace ohmlens
