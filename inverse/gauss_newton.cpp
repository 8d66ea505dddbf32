#include "ohmlens/inverse/gauss_newton.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "ohmlens/inverse/outliers.h"
#include "ohmlens/inverse/regularized_step.h"
#include "ohmlens/solver/line_search.h"

namespace ohmlens {
namespace {

constexpr double target_tolerance = 0.05;
constexpr double least_gain = 0.02;  // of a step that counts as progress

constexpr Index least_readings_to_judge = 30;  // with fewer, no reading checks another
constexpr int max_robust_steps = 10;
constexpr int n_loose_steps = 3;
constexpr double settled_change = 0.4;  // of any reading's weight
constexpr int max_rounds = 3;
// Misfits under Cauchy's weights, where unit Gaussian residuals give 0.7.
constexpr double loose_goal = 5;
constexpr double tight_goal = 0.4;

// What the linearization is trusted with in one step.
constexpr double misfit_reduction = 0.05;
constexpr double weight_reduction = 0.03;
constexpr double max_change = 5;  // of any unknown

/// A model on its way down.
class Descent {
 public:
  Descent(const Misfit& misfit, const Smoothness& smoothness, const Vector& start,
          const Vector& first_guess, const FitStopping& stopping, const FitObserver& observer)
      : misfit_(misfit),
        smoothness_(smoothness),
        start_(start),
        stopping_(stopping),
        observer_(observer),
        x_(first_guess.size() > 0 ? first_guess : start),
        current_(evaluate(x_)) {
    if (!current_) {
      throw std::invalid_argument("the start model has no valid conductivities");
    }
    report({.chi2 = current_->chi2()});
  }

  /// Steps until chi2 is at the target or cannot get there.
  Outcome land() {
    least_weight_ = 0;
    double least_misfit = current_->value();
    for (int n_slow_steps = 0;;) {
      const double chi2 = current_->chi2();
      const double ratio = chi2 / stopping_.target_chi2;
      if (std::abs(ratio - 1) <= target_tolerance) {
        return {Status::converged, "the readings are fitted to their errors"};
      }
      if (ratio < 1 && iterations_ == 0) {
        return {Status::converged, "the start model already fits the readings"};
      }
      if (n_slow_steps >= (at_noise_level_ ? 2 : 3)) {
        return stalled();
      }
      if (const auto outcome = forced_end(control_, iterations_, stopping_)) {
        return *outcome;
      }
      // Far from the target, the two scales of the misfit have no fixed ratio.
      const double before = current_->value();
      std::optional<FitIteration> step =
          advance(ratio < 3 ? before / ratio : stopping_.target_chi2);
      if (!step) {
        return stalled();
      }
      n_slow_steps = current_->value() > (1 - least_gain) * least_misfit ? n_slow_steps + 1 : 0;
      // After a step that went below the target, progress counts from there.
      least_misfit = ratio < 1 ? current_->value() : std::min(least_misfit, current_->value());
      step->chi2 = current_->chi2();
      report(*step);
    }
  }

  bool has_outliers() const {
    return misfit_.n_used() >= least_readings_to_judge && inliers().minCoeff() == 0;
  }

  /// Iteratively reweighted least squares, until the weights settle. Loose steps shed the structure
  /// that single readings had built; tight ones then win back whatever several readings agree on.
  void fit_robustly() {
    least_weight_ = 0;
    for (int count = 0; count < max_robust_steps && !forced_end(control_, iterations_, stopping_);
         ++count) {
      const Vector weights = cauchy_weights(current_->residuals(), stopping_.target_chi2);
      if (count > n_loose_steps && (weights - confidence_).cwiseAbs().maxCoeff() < settled_change) {
        return;
      }
      reweight(weights);
      std::optional<FitIteration> step =
          advance((count < n_loose_steps ? loose_goal : tight_goal) * stopping_.target_chi2);
      if (!step) {
        return;
      }
      step->chi2 = robust_chi2(current_->residuals());
      step->chi2_is_exact = false;
      report(*step);
    }
  }

  /// Readings that an outlier had dragged along come back once the model is rid of it.
  Outcome land_without_outliers() {
    if (const auto outcome = forced_end(control_, iterations_, stopping_)) {
      reweight(Vector::Ones(current_->predicted().size()));  // an unfinished search judges none
      return *outcome;
    }
    reweight(inliers());
    Outcome outcome = land();
    for (int round = 1; round < max_rounds && !forced_end(control_, iterations_, stopping_);
         ++round) {
      // A fit that is at its target gives up no further reading.
      const Vector kept =
          outcome.status == Status::converged ? inliers().cwiseMax(confidence_) : inliers();
      if (kept == confidence_) {
        break;
      }
      reweight(kept);
      outcome = land();
    }
    return outcome;
  }

  Fit finish(const Outcome& outcome) {
    std::vector<Index> outliers;
    for (Index i = 0; i < confidence_.size(); ++i) {
      if (confidence_[i] == 0) {
        outliers.push_back(i);
      }
    }
    return {outcome, iterations_, x_, std::move(current_), outliers};
  }

 private:
  std::unique_ptr<MisfitEvaluation> evaluate(const Vector& x) const {
    const auto point = misfit_.point(x);
    auto evaluation = point ? point->all_readings() : nullptr;
    if (evaluation && confidence_.size() > 0) {
      evaluation->reweight(confidence_);
    }
    return evaluation;
  }

  Vector inliers() const { return inlier_weights(current_->residuals(), stopping_.target_chi2); }

  void reweight(const Vector& confidence) {
    confidence_ = confidence;
    current_->reweight(confidence);
  }

  void report(FitIteration iteration) {
    iteration.index = iterations_;
    iteration.n_sources = misfit_.n_sources();
    control_ = observer_(iteration);
  }

  Outcome stalled() const {
    const double ratio = current_->chi2() / stopping_.target_chi2;
    if (ratio < 1) {
      return {Status::converged, "the readings are fitted more closely than their errors ask"};
    }
    return {
        Status::stalled,
        fmt::format("{}; the residuals are {:.1f} times those aimed at, so the errors are too "
                    "small, some readings are bad, or the ground is not as assumed",
                    at_noise_level_ ? "a rougher model would only fit the scatter of the readings"
                                    : "further steps do not improve the fit",
                    std::sqrt(ratio))};
  }

  /// One step towards a misfit of `goal`; none if the line search fails.
  std::optional<FitIteration> advance(double goal) {
    const double value = current_->value();
    const RegularizedStep step =
        regularized_step(*current_, smoothness_, x_ - start_,
                         {std::max(goal, misfit_reduction * value), least_weight_, misfit_.n_used(),
                          stopping_.target_chi2});
    at_noise_level_ = step.at_noise_level;

    std::unique_ptr<MisfitEvaluation> trial;
    const auto objective_at = [&](double length) {
      const Vector x = x_ + length * step.direction;
      trial.reset();  // its fields go before the next are made
      trial = evaluate(x);
      return trial ? trial->value() + step.weight * smoothness_.roughness(x - start_) : infinity;
    };
    const Vector gradient = current_->gradient() + 2 * step.weight * smoothness_.times(x_ - start_);
    const std::optional<double> length = armijo_search(
        objective_at, value + step.weight * smoothness_.roughness(x_ - start_),
        gradient.dot(step.direction),
        {.first_step = std::min(1.0, max_change / step.direction.cwiseAbs().maxCoeff()),
         .sufficient_decrease = 0.01,
         .max_trials = 6});
    if (!length) {
      return std::nullopt;
    }
    // The more a step had to be shortened, the more the weight is held back.
    least_weight_ = step.weight * (*length < 1 ? 0.2 / *length : weight_reduction);
    x_ += *length * step.direction;
    current_ = std::move(trial);
    ++iterations_;
    return FitIteration{
        .weight = step.weight, .step_length = *length, .cg_iterations = step.cg_iterations};
  }

  const Misfit& misfit_;
  const Smoothness& smoothness_;
  const Vector& start_;
  const FitStopping& stopping_;
  const FitObserver& observer_;
  Vector confidence_;  // in each reading; empty for full confidence in all
  Vector x_;
  std::unique_ptr<MisfitEvaluation> current_;
  int iterations_ = 0;
  Control control_ = Control::proceed;
  double least_weight_ = 0;
  bool at_noise_level_ = false;
};

}  // namespace

Fit gauss_newton(const Misfit& misfit, const Smoothness& smoothness, const Vector& start,
                 const FitStopping& stopping, Outliers outliers, const FitObserver& observer,
                 const Vector& first_guess) {
  Descent descent(misfit, smoothness, start, first_guess, stopping, observer);
  Outcome outcome = descent.land();
  if (outcome.status == Status::stalled && outliers == Outliers::set_aside &&
      descent.has_outliers()) {
    descent.fit_robustly();
    outcome = descent.land_without_outliers();
  }
  return descent.finish(outcome);
}

}  // namespace ohmlens
