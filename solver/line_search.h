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

struct WolfeOptions {
  double first_step = 1;
  double sufficient_decrease = 1e-4;  // c1
  double curvature = 0.9;             // c2
  int max_trials = 50;
};

/// f(t) and f'(t).
struct Probe {
  double value;
  double slope;
};

/// A step that meets Armijo's rule and |f'(t)| <= c2 |f'(0)|. It doubles t until a minimum is
/// bracketed, then takes the minimum of a cubic within the middle 80% of the bracket. If the trials
/// run out, the best one that meets Armijo's rule serves. The accepted step is the last one probed.
std::optional<double> wolfe_search(const std::function<Probe(double)>& probe, Probe start,
                                   const WolfeOptions& options = {});

}  // namespace ohmlens
