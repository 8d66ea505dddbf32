#include "ohmlens/solver/lanczos.h"
#include "ohmlens/solver/loop.h"
#include "ohmlens/solver/methods/quasi_newton.h"
#include "ohmlens/solver/secant.h"

namespace ohmlens {

Summary rbfgs(const Objective& objective, Vector& x, const RbfgsOptions& options,
              const Controls& controls) {
  const Index d = x.size();
  require_curvature(objective, Curvature::hessian, "rbfgs");
  require_square_matrices(1, d, "rbfgs");
  Sketcher sketcher(options.sketch, d, options.sketch_size, &objective);
  Random random(controls.seed);
  Matrix inverse;
  const auto advance = [&](const Iterate& current) {
    if (inverse.size() == 0) {
      inverse = Matrix::Identity(d, d) /
                largest_eigenvalue(curvature_map(current.exact(), Curvature::hessian), d, random);
    }
    const Matrix s = sketcher.draw(random);
    if (const auto secant = make_secant(
            s, checked_finite(current.exact()->apply_to_columns(Curvature::hessian, s)))) {
      bfgs_update(inverse, *secant);
    }
    if (options.watch_inverse) {
      options.watch_inverse(inverse);
    }
    return descend(current, -(inverse * current.gradient()), {options.search});
  };
  const auto step = [&](const Iterate& current) {
    if (std::optional<Iterate> next = advance(current)) {
      return next;
    }
    inverse.resize(0, 0);  // rounding has made it indefinite
    return advance(current);
  };
  return run_loop(objective, x, controls, {step});
}

}  // namespace ohmlens
