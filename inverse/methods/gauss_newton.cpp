#include "ohmlens/inverse/methods/gauss_newton.h"

#include <algorithm>
#include <cmath>
#include <format>

#include "ohmlens/inverse/data/outliers.h"
#include "ohmlens/inverse/methods/regularized_step.h"
#include "ohmlens/inverse/methods/step.h"

namespace ohmlens {
namespace {

// Of chi2 to its target.
constexpr double judged_ratio = 10;  // below it, one judgement of the readings sees the end
constexpr double near_ratio = 3;     // below it, chi2 and the misfit keep their proportion

constexpr int max_open_steps = 6;   // after them, a reading comes back only if the model fits it
constexpr int first_late_step = 9;  // from it on, a descent that swings to and fro is ended
constexpr int max_slow_steps = 3;
constexpr double least_gain = 0.02;  // of a step that counts as progress

// When the coarse model is given up.
constexpr double misleading_ratio = 1.5;  // of the exact chi2 to its estimate
constexpr int max_checks = 4;

constexpr int max_sharpening_steps = 8;
constexpr int reweightings_per_step = 3;  // on the linearized problem
constexpr double settled_edges = 0.03;    // a step's share of the departure

// What the linearization is trusted with in one step.
constexpr double weight_reduction = 0.03;
constexpr StepRule step_rule{.max_change = 5, .max_trials = 6, .sufficient_decrease = 0.01};

bool has_long_tails(const Vector& residuals) {
  constexpr double long_tail = 6;  // typical residuals
  return (residuals.array().square() > std::pow(long_tail, 2) * robust_chi2(residuals)).any();
}

/// A model on its way down.
class Descent : DescentState {
 public:
  Descent(const Misfit& misfit, const Prior& prior, const Vector& start, const Vector& first_guess,
          const FitStopping& stopping, const OccamOptions& options, const FitObserver& observer,
          const Continuation& continuation, const PriorAt& sharp)
      : DescentState(continuation.from.value_or(DescentState())),
        misfit_(misfit),
        noise_(misfit, options.noise),
        prior_(prior),
        sharp_(sharp),
        start_(start),
        stopping_(stopping),
        options_(options),
        observer_(observer),
        keep_(continuation.keep) {
    if (!continuation.from) {
      x = first_guess.size() > 0 ? first_guess : start;
    }
    const bool is_judged = judgement.confidence.size() > 0;
    if (!is_judged) {
      judgement = noise_.first_judgement();
    }
    if (const auto other =
            continuation.take_evaluation ? continuation.take_evaluation() : nullptr) {
      current_ = misfit.sharing(*other);
      earlier_checks_ = current_ ? current_->calibration().n_checks : 0;
    }
    current_ = current_ ? std::move(current_) : misfit.estimate(x, {}, calibration);
    if (!current_) {
      throw std::invalid_argument("the start model has no valid conductivities");
    }
    weigh();
    if (!is_judged) {
      allay_doubts();
    }
    if (!is_judged && iterations == 0 && !is_near()) {
      judge({.is_far = true});
    }
    if (!is_judged && (iterations > 0 || is_near())) {
      judge({});
    }
    if (!continuation.from) {
      confirm_end();
      report({});
    }
  }

  Fit run() {
    if (stage == Stage::smooth) {
      const Outcome outcome = land();
      if (!sharp_ || x == start_ || outcome.status > Status::stalled) {
        return finish(outcome);
      }
      enter(Stage::sharpening);
    }
    while (stage == Stage::sharpening) {
      if (const auto outcome = forced_end(control_, iterations, stopping_)) {
        return finish(*outcome);
      }
      sharpen();
    }
    return finish(land());
  }

 private:
  void sharpen() {
    const Vector before = x;
    std::optional<FitIteration> step =
        advance(current_->value() * std::max(1.0, stopping_.aim * stopping_.target_chi2 / chi2_));
    if (++n_steps == max_sharpening_steps ||
        (x - before).norm() < settled_edges * (x - start_).norm()) {
      enter(Stage::sharp);
    }
    if (step) {
      allay_doubts();
      report(*step);
    }
  }

  void enter(Stage next) {
    stage = next;
    n_steps = 0;
    least_weight = 0;
  }

  /// Steps until chi2 is at the target or cannot get there.
  Outcome land() {
    while (true) {
      confirm_end();
      if (const std::optional<Outcome> outcome = natural_end()) {
        return *outcome;
      }
      if (const auto outcome = forced_end(control_, iterations, stopping_)) {
        return *outcome;
      }
      // Far from the target, the two scales of the misfit have no fixed ratio.
      const double ratio = chi2_ / stopping_.target_chi2;
      const double before = current_->value();
      std::optional<FitIteration> step =
          advance(ratio < near_ratio ? before / ratio : stopping_.target_chi2, stopping_.aim);
      if (!step && x != start_ && can_give_up_coarse_model()) {
        give_up_coarse_model();
        continue;
      }
      if (!step && x != start_ && !options_.weight) {
        check();
        return stalled();
      }
      if (!step) {  // the start is no result, so a smoother step is tried
        ++n_steps;
        continue;
      }
      const double reached = current_->value();
      allay_doubts();
      if (is_late() && is_near()) {
        judgement.is_settled = true;
      } else if (stage == Stage::smooth && calls_for_judgement()) {
        judge({.raises_errors = at_noise_level, .keeps_doubts = iterations >= max_open_steps});
      }
      const bool is_slow = std::abs(reached - before) < least_gain * before &&
                           std::abs(current_->value() - reached) < 5 * least_gain * reached;
      n_steps = is_slow || (is_late() && reached > before) ? n_steps + 1 : is_late() ? n_steps : 0;
      confirm_end();
      report(*step);
    }
  }

  void check() {
    current_->check(weighing_);
    weigh();
  }

  void put_coarse_model_to_the_test() {
    const double estimate = std::max(chi2_, stopping_.target_chi2);
    check();
    if (chi2_ > misleading_ratio * estimate && can_give_up_coarse_model()) {
      give_up_coarse_model();
    }
  }

  void allay_doubts() {
    if (current_->is_doubtful()) {
      put_coarse_model_to_the_test();
    }
  }

  bool can_give_up_coarse_model() const {
    return current_->is_coarse() && misfit_.can_give_up_coarse_model();
  }

  void give_up_coarse_model() {
    current_.reset();
    current_ = misfit_.estimate(x, weighing_, {.is_given_up = true});
    weigh();
    n_steps = 0;
  }

  /// A descent ends only on exact predictions, and stalls only with exact derivatives.
  void confirm_end() {
    if (!current_->is_exact() && natural_end()) {
      put_coarse_model_to_the_test();
    }
    const std::optional<Outcome> end = natural_end();
    if (can_give_up_coarse_model() &&
        (end ? end->status == Status::stalled
             : calibration.n_checks - earlier_checks_ >= max_checks)) {
      give_up_coarse_model();
    }
  }

  std::optional<Outcome> natural_end() const {
    const bool hides_blunders =
        options_.noise.norm == Norm::l2 && has_long_tails(current_->residuals());
    const FitState state{.is_start = x == start_,
                         .is_last = is_late() && stage == Stage::smooth,
                         .leaves_only_scatter = at_noise_level && was_linear_ && !hides_blunders};
    if (judgement.is_settled && options_.weight && at_noise_level && n_steps > 0) {
      return Outcome{Status::converged, "the model has settled at the given weight"};
    }
    // Estimated errors may be a little too large, so their tolerance is spent.
    const bool could_come_closer =
        judgement.error_parts && iterations > 0 && n_steps == 0 && !at_noise_level && !is_late() &&
        chi2_ > (stopping_.aim + stopping_.tolerance) * stopping_.target_chi2;
    if (auto outcome = convergence(chi2_, stopping_, state);
        outcome && judgement.is_settled && !options_.weight && !could_come_closer) {
      return outcome;
    }
    return n_steps >= (at_noise_level ? 2 : max_slow_steps) ? std::optional(stalled())
                                                            : std::nullopt;
  }

  void weigh() {
    calibration = current_->calibration();
    weighing_ = noise_.weighing_at(current_->predicted(), judgement);
    current_->reweight({in_use(judgement.confidence), noise_.errors_under(judgement)});
    chi2_ = current_->chi2();
    current_->reweight(weighing_);
  }

  bool is_late() const { return iterations >= first_late_step; }
  bool is_near() const { return chi2_ <= judged_ratio * stopping_.target_chi2; }

  /// One costs as much as a step, and readings that all agree need only one, near the end.
  bool calls_for_judgement() const {
    return at_noise_level || options_.noise.norm == Norm::l1 || !judgement.stand_ins.empty() ||
           (!are_all_sound && (is_near() || has_long_tails(current_->residuals())));
  }

  void judge(const Occasion& occasion) {
    const Vector errors = noise_.errors_under(judgement);
    judgement = noise_.judge(*current_, prior_, x - start_, judgement, occasion);
    // Errors that are estimated farther off hold some of the linearization's too.
    const bool was_near =
        judgement.error_parts ? chi2_ <= near_ratio * stopping_.target_chi2 : is_near();
    are_all_sound = was_near && judgement.is_settled && judgement.unchecked.empty() &&
                    (judgement.confidence.array() >= least_confidence).count() == misfit_.n_used();
    weigh();
    // The weight of the prior is relative to the errors.
    least_weight *=
        std::exp(2 * errors.cwiseQuotient(noise_.errors_under(judgement)).array().log().mean());
  }

  Fit finish(const Outcome& outcome) {
    check();
    Fit fit{.outcome = outcome,
            .iterations = iterations,
            .x = x,
            .error_parts = judgement.error_parts,
            .errors = noise_.errors_under(judgement),
            .unchecked = judgement.unchecked};
    for (Index i = 0; i < judgement.confidence.size(); ++i) {
      if (judgement.confidence[i] > 0 && judgement.confidence[i] < least_confidence) {
        fit.outliers.push_back(i);
      }
    }
    for (const StandIn& stand_in : judgement.stand_ins) {
      fit.widest_gap = std::max(fit.widest_gap, stand_in.looseness);
    }
    current_->reweight({in_use(judgement.confidence), fit.errors});
    fit.misfit = std::move(current_);
    return fit;
  }

  void report(FitIteration iteration) {
    iteration.index = iterations;
    iteration.chi2 = chi2_;
    iteration.chi2_is_exact = current_->is_exact();
    iteration.x = &x;
    iteration.n_sources = misfit_.n_sources();
    control_ = observer_(iteration);
    if (keep_) {
      keep_(*this);
    }
  }

  Outcome stalled() const {
    const std::string reason = std::format(
        "{}; the residuals are {:.1f} times those aimed at, so the errors are too small, some "
        "readings are bad, or the ground is not as assumed",
        at_noise_level ? "a rougher model would only fit the scatter of the readings"
                       : "further steps do not improve the fit",
        std::sqrt(chi2_ / stopping_.target_chi2));
    return final_outcome(chi2_, stopping_, {Status::stalled, reason});
  }

  /// One step towards a misfit of `goal`, and on to that share of it as far as the evidence allows.
  /// None if the line search fails.
  std::optional<FitIteration> advance(double goal, double share = 1) {
    const double value = current_->value();
    const double bold = stopping_.least_reduction * value;
    const StepGoal aim = options_.weight
                             ? StepGoal{.misfit = bold, .least_weight = *options_.weight}
                             : StepGoal{.misfit = std::max(share * goal, bold),
                                        .least_weight = least_weight,
                                        .n_readings = misfit_.n_used(),
                                        .target_chi2 = stopping_.target_chi2,
                                        .safe_misfit = judgement.noise_misfit};
    std::unique_ptr<Prior> sharpened;
    RegularizedStep step{Vector::Zero(x.size())};
    for (int pass = 0; pass < (stage == Stage::sharpening ? reweightings_per_step : 1); ++pass) {
      sharpened = stage >= Stage::sharpening ? sharp_(x + step.direction - start_) : nullptr;
      step = regularized_step(*current_, sharpened ? *sharpened : prior_, x - start_, aim);
    }
    const Prior& prior = sharpened ? *sharpened : prior_;
    at_noise_level = options_.weight ? step.weight <= *options_.weight
                                     : step.at_noise_level && step.predicted_misfit > goal;

    const Vector gradient = current_->gradient() + 2 * step.weight * prior.times(x - start_);
    if (misfit_.forms_jacobian_at_once()) {
      current_.reset();  // two Jacobians would not fit
    }
    Calibration next = calibration.carried_on();
    const auto evaluate = [&](const Vector& model) {
      auto trial = misfit_.estimate(model, weighing_, next);
      next.anchor = {};  // a further trial means that its Jacobian has mispredicted
      return trial;
    };
    auto taken = penalized_step(
        x, step.direction,
        {value + step.weight * prior.penalty(x - start_), gradient.dot(step.direction)}, step_rule,
        evaluate, [&](const Vector& model) { return step.weight * prior.penalty(model - start_); });
    if (!taken) {
      current_ = current_ ? std::move(current_) : misfit_.estimate(x, weighing_, calibration);
      least_weight = step.weight / weight_reduction;
      return std::nullopt;
    }
    const double length = taken->length;
    // The more a step had to be shortened, the more the weight is held back.
    least_weight = step.weight * (length < 1 ? 0.2 / length : weight_reduction);
    x = std::move(taken->x);
    current_ = std::move(taken->trial.state);
    was_linear_ = current_->value() < 1.1 * step.predicted_misfit;
    ++iterations;
    weigh();
    return FitIteration{
        .weight = step.weight, .step_length = length, .cg_iterations = step.cg_iterations};
  }

  const Misfit& misfit_;
  NoiseModel noise_;
  const Prior& prior_;
  const PriorAt& sharp_;
  const Vector& start_;
  const FitStopping& stopping_;
  const OccamOptions& options_;
  const FitObserver& observer_;
  const std::function<void(const DescentState&)>& keep_;
  std::unique_ptr<MisfitEvaluation> current_;
  Weighing weighing_;
  double chi2_ = missing;   // of the readings in use
  int earlier_checks_ = 0;  // of the time steps before
  Control control_ = Control::proceed;
  bool was_linear_ = false;  // the last step; only time steps ask, and they are not resumed
};

}  // namespace

Fit gauss_newton(const Misfit& misfit, const Prior& prior, const Vector& start,
                 const FitStopping& stopping, const OccamOptions& options,
                 const FitObserver& observer, const Vector& first_guess,
                 const Continuation& continuation, const PriorAt& sharp) {
  return Descent(misfit, prior, start, first_guess, stopping, options, observer, continuation,
                 sharp)
      .run();
}

}  // namespace ohmlens
