#include "ohmlens/inverse/prior/weight_choice.h"

#include <algorithm>
#include <cmath>

namespace ohmlens {
namespace {

constexpr double weight_range = 1e13;
constexpr double trial_ratio = 1.2;

}  // namespace

ChosenWeight choose_weight(const std::function<Compromise(double)>& at, double scale,
                           const StepGoal& goal) {
  const double highest = std::max(1e3 * scale, goal.least_weight);
  const auto weight_for = [&](double misfit) {  // which rises with the weight
    double low = std::max(highest / weight_range, goal.least_weight);
    double high = highest;
    while (high > 1.001 * low) {
      const double middle = std::sqrt(low * high);
      (at(middle).misfit > misfit ? high : low) = middle;
    }
    return low;
  };
  const double low = weight_for(goal.misfit);
  const auto abic = [&](double weight) {  // -2 log evidence, less a constant
    const Compromise compromise = at(weight);
    const auto n_readings = static_cast<double>(goal.n_readings);
    return (n_readings + trust_in_errors) *
               std::log(n_readings * compromise.objective + trust_in_errors * goal.target_chi2) +
           compromise.log_determinant;
  };
  std::pair best(abic(low), low);
  const auto n_trials = static_cast<int>(std::log(highest / low) / std::log(trial_ratio));
  for (int trial = 1; trial <= n_trials && goal.n_readings > 0; ++trial) {
    const double weight = low * std::pow(trial_ratio, trial);
    best = std::min(best, {abic(weight), weight});
  }
  const double weight = best.second > low && goal.safe_misfit < infinity
                            ? std::clamp(weight_for(goal.safe_misfit), low, best.second)
                            : best.second;
  return {weight, weight > low};
}

}  // namespace ohmlens
