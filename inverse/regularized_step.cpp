#include "ohmlens/inverse/regularized_step.h"

#include <cmath>

#include "ohmlens/solver/lanczos.h"

namespace ohmlens {
namespace {

constexpr int max_cg_iterations = 1500;
/// The stated errors count as much as this many readings. Otherwise a handful of readings could be
/// explained away as noise.
constexpr double trust_in_errors = 20;
constexpr double weight_range = 1e13;

/// The linearized misfit of a departure x is constant - 2 b'x + x'Ax, with A half the curvature.
class TradeOff {
 public:
  struct Choice {
    double weight;
    double misfit;
    double abic;  // -2 log evidence, less a constant
    Lanczos::Solution solution;
    bool at_noise_level = false;
  };

  TradeOff(const Lanczos& lanczos, double constant, const StepGoal& goal)
      : lanczos_(lanczos), constant_(constant), goal_(goal) {}

  Choice at(double weight) const {
    Lanczos::Solution solution = lanczos_.solve(weight);
    const auto n_readings = static_cast<double>(goal_.n_readings);
    const double objective = std::max(constant_ - solution.b_dot_x, 1e-14 * constant_);
    return {weight, objective - weight * solution.coordinates.squaredNorm(),
            (n_readings + trust_in_errors) *
                    std::log(n_readings * objective + trust_in_errors * goal_.target_chi2) +
                solution.log_determinant,
            std::move(solution)};
  }

  Choice choose() const {
    const double highest = std::max(1e3 * lanczos_.scale(), goal_.least_weight);
    double low = std::max(highest / weight_range, goal_.least_weight);
    double high = highest;
    while (high > 1.001 * low) {  // the misfit rises with the weight
      const double middle = std::sqrt(low * high);
      (at(middle).misfit > goal_.misfit ? high : low) = middle;
    }
    Choice best = at(low);
    const auto n_trials = static_cast<int>(std::log(highest / low) / std::log(trial_ratio));
    for (int trial = 1; trial <= n_trials && goal_.n_readings > 0; ++trial) {
      if (Choice other = at(low * std::pow(trial_ratio, trial)); other.abic < best.abic) {
        best = std::move(other);
        best.at_noise_level = true;
      }
    }
    return best;
  }

 private:
  static constexpr double trial_ratio = 1.2;

  const Lanczos& lanczos_;
  double constant_;
  StepGoal goal_;
};

}  // namespace

RegularizedStep regularized_step(Evaluation& misfit, const Smoothness& smoothness,
                                 const Vector& departure, const StepGoal& goal) {
  const auto apply = [&](const Vector& v) -> Vector {
    return misfit.apply(Curvature::gauss_newton, v) / 2;
  };
  const Vector image = apply(departure);
  const double constant = misfit.value() + departure.dot(image - misfit.gradient());
  Lanczos lanczos(
      apply, [&](const Vector& v) { return smoothness.solve(v); }, image - misfit.gradient() / 2);
  const TradeOff trade_off(lanczos, constant, goal);
  while (true) {
    const Index batch_end = lanczos.size() + std::max<Index>(4, lanczos.size() / 10);
    while (lanczos.size() < batch_end && lanczos.extend()) {
    }
    if (lanczos.size() == 0) {  // the reference model is stationary
      return {-departure, goal.least_weight, constant, true, 0};
    }
    TradeOff::Choice choice = trade_off.choose();
    const auto is_too_far = [&] {
      const Vector model = lanczos.expand(choice.solution.coordinates);
      return (model - departure).cwiseAbs().maxCoeff() > goal.max_change &&
             model.norm() > departure.norm();
    };
    while (goal.max_change < infinity && is_too_far()) {
      choice = trade_off.at(1.3 * choice.weight);
    }
    const Vector& coordinates = choice.solution.coordinates;
    if (lanczos.size() < batch_end || lanczos.size() >= max_cg_iterations ||
        choice.solution.residual <= goal.tolerance * choice.weight * coordinates.norm()) {
      return {lanczos.expand(coordinates) - departure, choice.weight, choice.misfit,
              choice.at_noise_level, static_cast<int>(lanczos.size())};
    }
  }
}

}  // namespace ohmlens
