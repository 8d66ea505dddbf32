#pragma once

#include <functional>
#include <optional>

namespace ohmlens {

struct ArmijoOptions {
  double first_step = 1;
  double sufficient_decrease = 1e-4;  // c1
  int max_trials = 50;
};

/// The first step t with f(t) <= f(0) + c1 t f'(0). After a failed trial the next is the minimum of
/// the parabola through it, kept between 0.2 t and 0.5 t; NaN and infinity fail. The accepted step
/// is the last one passed to `value_at`. None if the slope is not negative or the trials run out.
std::optional<double> armijo_search(const std::function<double(double)>& value_at, double value,
                                    double slope, const ArmijoOptions& options = {});

}  // namespace ohmlens
