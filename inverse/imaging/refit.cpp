#include "ohmlens/inverse/imaging/refit.h"

#include <cmath>

#include "ohmlens/inverse/methods/regularized_step.h"

namespace ohmlens {
namespace {

constexpr int max_refit_steps = 7;
constexpr int max_halvings = 3;
constexpr double loosest_prior = 100;  // the factor by which its variance may have to grow
constexpr double boldest_aim = 0.02;   // of the misfit, in one step

// Of the smooth model's chi2.
constexpr double as_well = 1.04;
constexpr double refit_aim = 0.97;
constexpr double proportional = 3;  // below it, chi2 and the misfit keep their ratio

}  // namespace

Refit::Refit(const Misfit& misfit, Fit smooth, const FitStopping& stopping,
             const FitObserver& observer, const RefitContinuation& continuation)
    : misfit_(misfit),
      stopping_(stopping),
      observer_(observer),
      continuation_(continuation),
      smooth_(std::move(smooth)),
      calibration_(smooth_.misfit->calibration()),
      weighing_(weighing_of(smooth_, misfit)),
      chi2_(smooth_.misfit->chi2()),
      value_(smooth_.misfit->value()) {}

void Refit::report(const Fit& fit, FitIteration iteration) {
  iteration.index = ++smooth_.iterations;
  iteration.chi2 = fit.misfit->chi2();
  iteration.chi2_is_exact = fit.misfit->is_exact();
  iteration.n_sources = misfit_.n_sources();
  iteration.x = &fit.x;
  control_ = observer_(iteration) == Control::stop ? Control::stop : control_;
}

// Its steps have a limit of their own, or the model would depend on how many the smooth fit left.
bool Refit::may_go_on() const { return !forced_end(control_, 0, stopping_); }

std::optional<Fit> Refit::near(const Belief& belief) {
  if (!may_go_on()) {
    return std::nullopt;
  }
  const double accepted = std::min(as_well * chi2_, std::max(chi2_, stopping_.accepted_chi2()));
  smooth_.misfit.reset();
  const int number = n_beliefs_++;
  const std::optional<RefitState>& from = continuation_.from;
  if (from && number < from->belief) {
    return std::nullopt;
  }
  const int resumed_step = from && number == from->belief ? from->n_steps : -1;
  const RefitState start = resumed_step >= 0
                               ? from.value()
                               : RefitState{number, 0, smooth_.iterations, belief.first_guess,
                                            calibration_.carried_on()};
  smooth_.iterations = start.iterations;
  Fit fit = smooth_;
  fit.x = start.x;
  fit.misfit = misfit_.estimate(fit.x, weighing_, start.calibration);
  FitIteration iteration;
  for (int n_steps = start.n_steps; fit.misfit; ++n_steps) {
    if (n_steps != resumed_step) {
      if (fit.misfit->is_doubtful() || fit.misfit->chi2() <= accepted) {
        fit.misfit->check(weighing_);
      }
      report(fit, iteration);
      if (continuation_.keep) {
        continuation_.keep({number, n_steps, smooth_.iterations, fit.x, fit.misfit->calibration()});
      }
    }
    const double chi2 = fit.misfit->chi2();
    if (chi2 <= accepted) {
      fit.iterations = smooth_.iterations;
      return fit;
    }
    Calibration calibration = fit.misfit->calibration().carried_on();
    const int n_checks = calibration.n_checks - calibration_.n_checks;  // each may undo a step
    const int steps_left = max_refit_steps + std::min(n_checks, max_refit_steps) - n_steps;
    if (steps_left <= 0 || !may_go_on()) {
      break;
    }
    const double value = fit.misfit->value();
    const double goal = refit_aim * (chi2 < proportional * chi2_ ? value * chi2_ / chi2 : value_);
    const RegularizedStep step = regularized_step(
        *fit.misfit,
        [&](const Vector& x) { return belief.covariance.times(x, misfit_.model().ranks()); },
        fit.x - belief.mean,
        {.misfit = std::max(goal, boldest_aim * value),
         .least_weight = 1 / (loosest_prior * weighing_.confidence.sum()),
         .tolerance = 0.05});
    iteration.cg_iterations = step.cg_iterations;
    fit.misfit.reset();
    for (int halving = 0; halving <= max_halvings && !fit.misfit; ++halving) {
      iteration.step_length = std::ldexp(1, -halving);
      const Vector x = fit.x + iteration.step_length * step.direction;
      if (auto trial = misfit_.estimate(x, weighing_, calibration);
          trial && trial->value() < value) {
        fit.x = x;
        fit.misfit = std::move(trial);
      }
      calibration.anchor = {};  // its Jacobian has mispredicted
    }
    // Far from the goal a step aims at nearly all of the way, so a slow one shows the best pace.
    if (fit.misfit && fit.misfit->chi2() > proportional * chi2_ &&
        chi2 * std::pow(fit.misfit->value() / value, steps_left) > proportional * chi2_) {
      break;
    }
  }
  return std::nullopt;
}

Fit Refit::smooth_again() {
  if (!smooth_.misfit) {
    smooth_.misfit = misfit_.estimate(smooth_.x, weighing_, calibration_);
    report(smooth_, {});
  }
  if (control_ == Control::stop) {
    smooth_.outcome = outcome_of(StopReason::observer);
  }
  return smooth_;
}

}  // namespace ohmlens
