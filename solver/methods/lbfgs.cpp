#include "ohmlens/base/memory.h"
#include "ohmlens/solver/loop.h"
#include "ohmlens/solver/methods/quasi_newton.h"
#include "ohmlens/solver/preconditioner.h"
#include "ohmlens/solver/secant.h"

namespace ohmlens {
namespace {

/// `initial_at` gives the map that the recursion starts from; an empty one is the identity.
Summary limited_memory_bfgs(
    const std::string& name, const Objective& objective, Vector& x, const LbfgsOptions& options,
    const Controls& controls,
    const std::function<LinearMap(const Iterate&, LimitedMemory&)>& initial_at) {
  require(options.memory > 0, name, "a memory of at least one pair");
  require_memory((2.0 * options.memory + 10) * x.size(), "the pairs of " + name);
  LimitedMemory memory(options.memory);
  const auto step = [&](const Iterate& current) {
    const Vector& g = current.gradient();
    const LinearMap initial = initial_at(current, memory);
    std::optional<Iterate> next;
    if (!memory.is_empty()) {
      next = descend(current, -memory.apply(g, initial), {options.search});
    }
    if (!next) {
      memory.clear();
      next = descend(current, initial ? Vector(-initial(g)) : -first_gradient_step(current) * g,
                     {options.search});
    }
    memory.add(secant_between(current, next));
    return next;
  };
  return run_loop(objective, x, controls, {step});
}

}  // namespace

Summary lbfgs(const Objective& objective, Vector& x, const LbfgsOptions& options,
              const Controls& controls) {
  return limited_memory_bfgs("lbfgs", objective, x, options, controls,
                             [](const Iterate&, LimitedMemory&) { return LinearMap(); });
}

Summary preconditioned_lbfgs(const Objective& objective, Vector& x, const LbfgsOptions& options,
                             const Controls& controls) {
  const std::string name = "preconditioned-lbfgs";
  Preconditioner preconditioner(require_linear_model(objective, name), controls.seed);
  return limited_memory_bfgs(name, objective, x, options, controls,
                             [&](const Iterate& current, LimitedMemory& memory) -> LinearMap {
                               if (preconditioner.follow(current)) {
                                 memory.clear();
                               }
                               return std::cref(preconditioner);
                             });
}

}  // namespace ohmlens
