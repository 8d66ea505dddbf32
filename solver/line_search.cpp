#include "ohmlens/solver/line_search.h"

#include <algorithm>
#include <cmath>

namespace ohmlens {
namespace {

struct Trial : Probe {
  double step;
};

/// The minimum of the cubic through two trials, as a fraction of the way from one to the other.
double cubic_minimum(const Trial& from, const Trial& to) {
  const double a = from.slope * (to.step - from.step);
  const double b = to.slope * (to.step - from.step);
  const double mean = a + b - 3 * (to.value - from.value);
  const double root = std::sqrt(mean * mean - a * b);
  const double fraction = 1 - (b + root - mean) / (b - a + 2 * root);
  return std::isfinite(fraction) ? std::clamp(fraction, 0.1, 0.9) : 0.5;
}

}  // namespace

std::optional<double> armijo_search(const std::function<double(double)>& value_at, double value,
                                    double slope, const ArmijoOptions& options) {
  double step = options.first_step;
  for (int trial = 0; slope < 0 && trial < options.max_trials; ++trial) {
    const double change = value_at(step) - value;
    if (!std::isfinite(change)) {
      step *= 0.5;
    } else if (change <= options.sufficient_decrease * step * slope) {
      return step;
    } else {
      step *= std::clamp(-0.5 * slope * step / (change - slope * step), 0.2, 0.5);
    }
  }
  return std::nullopt;
}

std::optional<double> wolfe_search(const std::function<Probe(double)>& probe, Probe start,
                                   const WolfeOptions& options) {
  Trial best{start, 0};
  std::optional<Trial> other;  // a minimum lies between it and `best`
  double step = options.first_step;
  for (int count = 0; start.slope < 0 && count < options.max_trials; ++count) {
    const Trial trial{probe(step), step};
    if (!std::isfinite(trial.value + trial.slope) || trial.value >= best.value ||
        trial.value > start.value + options.sufficient_decrease * step * start.slope) {
      other = trial;
    } else if (std::abs(trial.slope) <= -options.curvature * start.slope) {
      return step;
    } else {
      if (trial.slope * (step - best.step) > 0) {
        other = best;
      }
      best = trial;
    }
    step = other ? std::lerp(best.step, other->step, cubic_minimum(best, *other)) : 2 * step;
  }
  if (best.step == 0) {
    return std::nullopt;
  }
  probe(best.step);
  return best.step;
}

}  // namespace ohmlens
