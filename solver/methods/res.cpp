#include "ohmlens/base/dense.h"
#include "ohmlens/solver/loop.h"
#include "ohmlens/solver/methods/stochastic_quasi_newton.h"
#include "ohmlens/solver/secant.h"

namespace ohmlens {

void res_update(Matrix& hessian, const Vector& s, const Vector& y, double delta) {
  if (const std::optional<Secant> swapped = make_secant(y - delta * s, s)) {
    dfp_update(hessian, *swapped);
    hessian.diagonal().array() += delta;
  }
}

Summary res(const Objective& objective, Vector& x, const ResOptions& options,
            const Controls& controls) {
  require_square_matrices(4, x.size(), "res");
  const auto* model = dynamic_cast<const LinearModel*>(&objective);
  const auto update = [&, hessian = Matrix()](Vector& point, const Batch& batch) mutable {
    const double largest = batch.largest_curvature;
    const double delta = options.delta > 0
                             ? options.delta
                             : std::max(model ? model->ridge() / 2 : 0, 1e-6 * largest);
    if (hessian.size() == 0) {
      hessian = std::max(largest, delta) * Matrix::Identity(point.size(), point.size());
    }
    const Vector g = batch.gradient(point);
    const Vector s =
        -batch.step * (ShiftedCholesky(hessian).solve(g) + options.gamma / largest * g);
    point += s;
    res_update(hessian, s, batch.gradient(point) - g, delta);
  };
  return run_epochs(objective, x, options.schedule, controls,
                    {.name = "res",
                     .update = update,
                     .batch_size = large_batch_size(require_finite_sum(objective, "res")),
                     .decay_epochs = 5});
}

}  // namespace ohmlens
