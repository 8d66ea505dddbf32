#include "ohmlens/solver/loop.h"
#include "ohmlens/solver/methods/stochastic_quasi_newton.h"
#include "ohmlens/solver/secant.h"

namespace ohmlens {
namespace {

Summary with_averaged_pairs(StochasticMethod method, std::size_t default_sample_size,
                            const Objective& objective, Vector& start,
                            const AveragedPairOptions& options, const Controls& controls) {
  require_curvature(objective, Curvature::hessian, method.name);
  require(options.memory > 0 && options.period > 0, method.name, "a positive memory and period");
  const std::size_t sample_size =
      options.hessian_sample_size > 0 ? options.hessian_sample_size : default_sample_size;
  method.update = [&, is_corrected = method.is_variance_reduced,
                   memory = LimitedMemory(options.memory),
                   average = Vector(Vector::Zero(start.size())), previous = Vector(),
                   count = 0](Vector& x, const Batch& batch) mutable {
    x -= batch.step *
         batch.scaled(memory, is_corrected ? batch.corrected_gradient(x) : batch.gradient(x));
    average += (x - average) / ++count;
    if (count == options.period) {
      if (previous.size() > 0) {
        const Matrix s = average - previous;
        memory.add(make_secant(s, batch.sampled_hessian_times(average, sample_size, s)));
      }
      previous = average;
      count = 0;
    }
  };
  return run_epochs(objective, start, options.schedule, controls, method);
}

}  // namespace

Summary sqn(const Objective& objective, Vector& x, const AveragedPairOptions& options,
            const Controls& controls) {
  return with_averaged_pairs({.name = "sqn", .batch_size = 50, .decay_epochs = 1}, 300, objective,
                             x, options, controls);
}

Summary svrg_lbfgs(const Objective& objective, Vector& x, const AveragedPairOptions& options,
                   const Controls& controls) {
  const std::size_t batch =
      batch_size_or_root(options.schedule, require_finite_sum(objective, "svrg-lbfgs"));
  return with_averaged_pairs({.name = "svrg-lbfgs", .is_variance_reduced = true}, 10 * batch,
                             objective, x, options, controls);
}

}  // namespace ohmlens
