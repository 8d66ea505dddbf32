#include "ohmlens/solver/line_search.h"

#include <algorithm>
#include <cmath>

namespace ohmlens {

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

}  // namespace ohmlens
