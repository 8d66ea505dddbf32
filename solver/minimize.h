#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "ohmlens/base/types.h"

namespace ohmlens {

/// A run has converged once |g| <= max(gradient_tolerance, gradient_reduction |g_0|). With t the
/// larger of those two numbers, a LinearModel must also be within (1000 t)^2 |F| + (100 t)^4 F_0 of
/// its minimum.
struct Stopping {
  double gradient_tolerance = 1e-10;
  double gradient_reduction = 1e-8;
  /// By default 100,000, and 100 to 1,000 where the noise of sampled gradients rules out
  /// convergence.
  std::optional<int> max_iterations = std::nullopt;
  double max_work = infinity;  // with 0, not even the start is evaluated
  double max_seconds = infinity;
};

/// The start (index 0), or an accepted step; for methods with sampled gradients, an epoch.
struct Iteration {
  int index = 0;
  double value = missing;          // with the penalty, if any
  double gradient_norm = missing;  // with a penalty, that of the proximal residual
  double step_norm = 0;
  double lower_bound = -infinity;  // of the optimum, from a dual method
  /// Both without the observer, and without the exact value and gradient where they only serve to
  /// watch a method that never uses them.
  double work = 0;
  double seconds = 0;
};

enum class Control { proceed, stop };
using Observer = std::function<Control(const Iteration&, const Vector& x)>;

/// What every method takes beside its own options.
struct Controls {
  Stopping stop = {};
  std::uint64_t seed = 1;
  Observer observer = nullptr;
  bool observes_x = true;  // or else x may be out of date in the observer, and stay on a device
};

enum class StopReason {
  converged,
  max_iterations,
  max_work,
  max_seconds,
  no_progress,
  not_finite,
  observer
};

const char* describe(StopReason reason);

/// Whatever the reason, a method leaves the iterate of the last row in x. A method that does not
/// suit the objective or the memory throws an InputError before it starts.
struct Summary {
  StopReason reason;
  std::vector<Iteration> history;

  const Iteration& last() const { return history.back(); }
};

}  // namespace ohmlens
