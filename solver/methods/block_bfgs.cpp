#include "ohmlens/solver/loop.h"
#include "ohmlens/solver/methods/stochastic_quasi_newton.h"
#include "ohmlens/solver/secant.h"

namespace ohmlens {

Summary block_bfgs(const Objective& objective, Vector& x, const BlockBfgsOptions& options,
                   const Controls& controls) {
  const std::string name = "block-bfgs";
  require_curvature(objective, Curvature::hessian, name);
  require(options.memory > 0 && options.sketch_size > 0, name, "a positive memory and sketch size");
  const Index size = std::min(options.sketch_size, x.size());
  const auto update = [&, memory = LimitedMemory(options.memory),
                       sketch = Matrix(Matrix::Zero(x.size(), size)),
                       count = Index{0}](Vector& point, const Batch& batch) mutable {
    const Vector direction = -batch.scaled(memory, batch.corrected_gradient(point));
    point += batch.step * direction;
    if (options.is_gaussian) {
      sketch = normal_matrix(point.size(), size, batch.random);
    } else {
      sketch.col(count++ % size) = direction;
    }
    if (count % size == 0) {
      const std::size_t terms =
          options.hessian_sample_size > 0 ? options.hessian_sample_size : batch.terms.ids.size();
      memory.add(make_secant(sketch, batch.sampled_hessian_times(point, terms, sketch)));
    }
  };
  return run_epochs(objective, x, options.schedule, controls,
                    {.name = name, .update = update, .is_variance_reduced = true});
}

}  // namespace ohmlens
