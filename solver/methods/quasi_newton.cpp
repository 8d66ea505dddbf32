#include "ohmlens/solver/methods/quasi_newton.h"

#include "ohmlens/solver/loop.h"
#include "ohmlens/solver/secant.h"

namespace ohmlens {
namespace {

Summary dense_quasi_newton(const std::string& name, void (*update)(Matrix&, const Secant&),
                           const Objective& objective, Vector& x, const DescentOptions& search,
                           const Controls& controls) {
  require_square_matrices(1, x.size(), name);
  Matrix inverse;
  const auto step = [&](const Iterate& current) {
    const Vector& g = current.gradient();
    std::optional<Iterate> next =
        inverse.size() > 0 ? descend(current, -(inverse * g), search) : std::nullopt;
    if (!next) {
      inverse.resize(0, 0);
      next = descend(current, -first_gradient_step(current) * g, search);
    }
    if (const std::optional<Secant> secant = secant_between(current, next)) {
      if (inverse.size() == 0) {
        inverse = Matrix::Identity(g.size(), g.size()) / secant->y.squaredNorm();
      }
      update(inverse, *secant);
    }
    return next;
  };
  return run_loop(objective, x, controls, {step});
}

}  // namespace

Summary bfgs(const Objective& objective, Vector& x, const QuasiNewtonOptions& options,
             const Controls& controls) {
  return dense_quasi_newton("bfgs", bfgs_update, objective, x, {options.search}, controls);
}

Summary dfp(const Objective& objective, Vector& x, const QuasiNewtonOptions& options,
            const Controls& controls) {
  return dense_quasi_newton("dfp", dfp_update, objective, x,
                            {.search = options.search, .curvature = 0.1}, controls);
}

}  // namespace ohmlens
