#include "ohmlens/inverse/gauss_newton.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "ohmlens/inverse/regularized_step.h"
#include "ohmlens/solver/line_search.h"

namespace ohmlens {
namespace {
double T(const char* n, double d) {
  const char* v = std::getenv(n);
  return v ? std::atof(v) : d;
}

constexpr double target_tolerance = 0.05;
const double reduction_per_step =
    T("RED", 0.05);                    // the most that the linearization is trusted with
const double max_change = T("MC", 5);  // of any unknown in one step
constexpr double least_gain = 0.02;

class GaussNewton {
 public:
  GaussNewton(const Misfit& misfit, const Smoothness& smoothness, const Vector& start,
              const Stopping& stopping)
      : misfit_(misfit),
        smoothness_(smoothness),
        start_(start),
        stopping_(stopping),
        x_(start),
        current_(evaluate(start)) {
    if (!current_) {
      throw std::invalid_argument("the start model has no valid conductivities");
    }
  }

  Fit run(const Observer& observer) {
    Iteration iteration{.chi2 = current_->chi2(), .n_sources = misfit_.n_sources()};
    std::optional<Outcome> outcome;
    while (!outcome) {
      const Control control = observer(iteration);
      outcome = natural_end(iteration.index);
      if (!outcome) {
        outcome = forced_end(control, iteration.index, stopping_);
      }
      if (!outcome && !advance(iteration)) {
        outcome = stalled();
      }
    }
    return {*outcome, iteration.index, x_, std::move(current_)};
  }

 private:
  std::unique_ptr<MisfitEvaluation> evaluate(const Vector& x) const {
    const auto point = misfit_.point(x);
    return point ? point->all_readings() : nullptr;
  }

  /// The misfit on its own scale that corresponds to the target.
  double final_goal() const {
    const bool is_near = current_->chi2() < 3 * stopping_.target_chi2;
    return stopping_.target_chi2 * (is_near ? current_->value() / current_->chi2() : 1);
  }

  std::optional<Outcome> natural_end(int iterations) const {
    const double ratio = current_->chi2() / stopping_.target_chi2;
    if (iterations == 0 && ratio <= 1 + target_tolerance) {
      return Outcome{Status::converged, "the start model already fits the readings"};
    }
    if (std::abs(ratio - 1) <= target_tolerance) {
      return Outcome{Status::converged, "the readings are fitted to their errors"};
    }
    if (n_slow_steps_ >= (at_noise_level_ ? 1 : 2)) {
      return stalled();
    }
    return std::nullopt;
  }

  Outcome stalled() const {
    const double ratio = current_->chi2() / stopping_.target_chi2;
    if (ratio <= 1 + target_tolerance) {
      return {Status::converged, "the readings are fitted more closely than their errors ask"};
    }
    return {
        Status::stalled,
        fmt::format("{}; the residuals are {:.2g} times those aimed at, so the errors are too "
                    "small, some readings are bad, or the ground is not as assumed",
                    at_noise_level_ ? "a rougher model would only fit the scatter of the readings"
                                    : "further steps do not improve the fit",
                    std::sqrt(ratio))};
  }

  /// False if the line search fails.
  bool advance(Iteration& iteration) {
    const double value = current_->value();
    const RegularizedStep step = regularized_step(
        *current_, smoothness_, x_ - start_,
        {std::max(final_goal(), reduction_per_step * value), least_weight_, misfit_.n_used()});
    at_noise_level_ = step.at_noise_level;

    std::unique_ptr<MisfitEvaluation> trial;
    const auto objective_at = [&](double length) {
      const Vector x = x_ + length * step.direction;
      trial.reset();
      trial = evaluate(x);
      return trial ? trial->value() + step.weight * smoothness_.roughness(x - start_) : infinity;
    };
    const Vector gradient = current_->gradient() + 2 * step.weight * smoothness_.times(x_ - start_);
    const std::optional<double> length = armijo_search(
        objective_at, value + step.weight * smoothness_.roughness(x_ - start_),
        gradient.dot(step.direction),
        {.first_step = std::min(1.0, max_change / step.direction.cwiseAbs().maxCoeff()),
         .sufficient_decrease = T("C1", 0.1),
         .max_trials = 6});
    if (!length) {
      return false;
    }
    const bool is_slow = std::abs(trial->value() - value) < least_gain * value;
    n_slow_steps_ = is_slow ? n_slow_steps_ + 1 : 0;
    // A step that had to be shortened shows that this weight is not yet mastered.
    least_weight_ = *length < 1 ? step.weight * T("LW1", 0.5) : step.weight * T("LW", 0);
    x_ += *length * step.direction;
    current_ = std::move(trial);
    iteration = {iteration.index + 1, current_->chi2(),   true, step.weight, *length,
                 step.cg_iterations,  iteration.n_sources};
    return true;
  }

  const Misfit& misfit_;
  const Smoothness& smoothness_;
  const Vector& start_;
  Stopping stopping_;
  Vector x_;
  std::unique_ptr<MisfitEvaluation> current_;
  double least_weight_ = 0;
  int n_slow_steps_ = 0;
  bool at_noise_level_ = false;
};

}  // namespace

Fit gauss_newton(const Misfit& misfit, const Smoothness& smoothness, const Vector& start,
                 const Stopping& stopping, const Observer& observer) {
  return GaussNewton(misfit, smoothness, start, stopping).run(observer);
}

}  // namespace ohmlens
