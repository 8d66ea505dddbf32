#include "ohmlens/solver/loop.h"
#include "ohmlens/solver/methods/stochastic_quasi_newton.h"
#include "ohmlens/solver/secant.h"

namespace ohmlens {

Summary multibatch_lbfgs(const Objective& objective, Vector& x, const MultibatchOptions& options,
                         const Controls& controls) {
  const std::string name = "multibatch-lbfgs";
  require(options.overlap > 0 && options.overlap <= 0.5 && options.memory > 0, name,
          "an overlap above 0 and at most 0.5, and a positive memory");
  // A batch is the last overlap and then the new terms, of which the last form the next overlap.
  const auto update = [&, memory = LimitedMemory(options.memory), overlap = Sample(),
                       overlap_gradient = Vector(),
                       s = Vector()](Vector& point, const Batch& batch) mutable {
    const Iterate here(objective, point);
    Vector sum = Vector::Zero(point.size());
    std::size_t count = 0;
    const auto add = [&](const Sample& terms) -> Vector {
      Vector gradient = here.on(terms)->gradient();
      sum += terms.ids.size() * gradient;
      count += terms.ids.size();
      return gradient;
    };
    if (!overlap.ids.empty()) {
      const Vector y = add(overlap) - overlap_gradient;
      if (options.watch_pair) {
        options.watch_pair(s, y, overlap);
      }
      if (y.dot(s) > 1e-8 * batch.largest_curvature * s.squaredNorm()) {
        memory.add(make_secant(s, y));
      }
    }
    const std::vector<std::uint64_t>& fresh = batch.terms.ids;
    const auto cut =
        fresh.begin() +
        static_cast<Index>(fresh.size() * (1 - options.overlap / (1 - options.overlap)));
    if (cut != fresh.begin()) {
      add({{fresh.begin(), cut}});
    }
    overlap.ids.assign(cut, fresh.end());
    overlap_gradient = add(overlap);
    s = -batch.step * batch.scaled(memory, sum / count);
    point += s;
  };
  return run_epochs(objective, x, options.schedule, controls,
                    {.name = name,
                     .update = update,
                     .batch_size = large_batch_size(require_finite_sum(objective, name))});
}

}  // namespace ohmlens
