#include "ohmlens/study/series.h"

#include <format>

#include "ohmlens/inverse/prior/knowledge.h"
#include "ohmlens/inverse/time_lapse/linear_steps.h"
#include "ohmlens/survey/quality/findings.h"

namespace ohmlens {
namespace {

/// The reference of a tank is uniform, so its model is known.
Solution solve_reference(Fitter& fitter, const FitStopping& stopping) {
  const Problem::Parts& parts = fitter.parts;
  if (!parts.tank) {
    return fitter.solve(parts.series.reference, stopping, 0);
  }
  return {.readings = parts.series.reference,
          .fit = {.x = parts.prior.reference},
          .predicted = parts.tank->readings,
          .cost = parts.cost};
}

/// Warns of what a survey has set aside, unless the result will.
void record(Fitter& fitter, Solution& solution, double seconds) {
  Readings& readings = solution.readings;
  std::vector<StepResult>& steps = fitter.result.steps;
  if (fitter.parts.site && steps.size() < fitter.parts.series.steps.size()) {
    fitter.remarks.warn_all(set_aside_notes(readings.rows, *readings.survey));
  }
  steps.push_back({{readings.survey, readings.rows, readings.fitted.for_rows(solution.predicted)},
                   readings.name,
                   fitter.conductivity_at(solution.fit.x),
                   solution.fit.outcome,
                   solution.fit.iterations,
                   seconds,
                   solution.misfit ? fitter.verdict_on(solution) : Verdict()});
}

Solution nonlinear_step(Fitter& fitter, const Baseline& baseline, const CorrectedStep& step,
                        int number, Fit before) {
  const FitStopping& stopping = fitter.options.method.stopping;
  PriorModel& prior = fitter.prior;
  prior.reference = baseline.x + fitter.parts.series_options.memory * (before.x - baseline.x);
  prior.first_guess = before.x;
  prior.earlier_change = before.x - baseline.x;
  if (number > 1 &&
      convergence(step.readings.chi2(step.undone(step.unchanged)), stopping.strictly())) {
    prior.first_guess = prior.reference;  // or the last change might linger within the errors
    before.misfit.reset();
  }
  if (const double change = fitter.parts.tank ? 0 : uniform_change(step, stopping.target_chi2);
      change != 0) {
    prior.reference = prior.first_guess = baseline.x - change * free_unknowns(prior.of_changes);
    before.misfit.reset();
  }
  Solution solution =
      fitter.solve(step.readings, stopping.for_time_step(), number, std::move(before.misfit));
  solution.predicted = step.undone(solution.predicted);
  return solution;
}

Solution linear_step(const Fitter& fitter, const Baseline& baseline, const CorrectedStep& step,
                     Index index, const LinearSteps& linear) {
  const Vector predicted = step.undone(fitter.parts.series.steps[index].matches *
                                       (baseline.predicted + linear.responses.col(index)));
  const Outcome outcome = final_outcome(
      step.readings.chi2(predicted), fitter.options.method.stopping.loosely(),
      {Status::stalled, "one linear step from the reference does not fit the readings"});
  return {.readings = step.readings,
          .fit = {outcome, 1, baseline.x + linear.changes.col(index), linear.evaluation},
          .misfit = linear.misfit,
          .predicted = predicted,
          .method = "one-step"};
}

/// A series has converged only if all its fits have.
Outcome outcome_of_all(const std::vector<StepResult>& steps, Remarks& remarks) {
  std::vector<Outcome> failures;
  for (const StepResult& step : steps) {
    if (const auto& [status, reason] = step.outcome; status != Status::converged) {
      failures.push_back(
          {status, "for " + (&step == steps.data() ? "the reference" : step.name) + ", " + reason});
    }
  }
  if (failures.size() > 1) {
    remarks.warn(
        std::format("{} fits of the series did not reach their target; summary.json "
                    "lists all.",
                    failures.size()));
  }
  const Outcome& last = steps.back().outcome;
  return last.status == Status::converged && !failures.empty() ? failures[0] : last;
}

}  // namespace

Solution solve_series(Fitter& fitter, const FitStopping& of_reference) {
  const Problem::Parts& parts = fitter.parts;
  fitter.mark_start();
  Solution last = solve_reference(fitter, of_reference);
  if (last.fit.outcome.status == Status::interrupted) {
    return last;
  }
  const Tally earlier = last.cost;
  const Tally start = fitter.forward.cost();
  Baseline baseline =
      baseline_of(last.readings.fitted.data, last.fit.x, last.predicted, last.fit.outliers);
  if (parts.series.steps_lack_reference_noise) {
    baseline.errors = last.readings.fitted.data.errors;
  }
  fitter.note_errors(last);
  record(fitter, last, last.seconds);

  const std::vector<TimeStep>& steps = parts.series.steps;
  const Comparison comparison = parts.series_options.comparison.value_or(
      parts.site ? Comparison::ratio : Comparison::difference);
  for (const TimeStep& step : steps) {  // one that shares no reading must not end the run late
    corrected(step, baseline, comparison);
  }
  fitter.prior.roughness = fitter.prior.of_changes;
  fitter.prior.logs.reset();
  std::optional<LinearSteps> linear;
  if (parts.series_options.imaging == Imaging::one_step) {
    if (fitter.prior.kind > PriorKind::smooth) {
      fitter.remarks.warn("One-step imaging is smooth, whatever Prior/Kind says.");
    }
    linear = linear_steps(fitter.problem_of(parts.series.reference), baseline, steps, comparison,
                          fitter.options.method.stopping.target_chi2);
    fitter.result.one_step_weight = linear->weight;
  }

  std::optional<Outcome> stopped;
  for (int index = 0; index < std::ssize(steps) && last.fit.outcome.status != Status::interrupted;
       ++index) {
    const Stopwatch clock;
    const CorrectedStep step = corrected(steps[index], baseline, comparison);
    last = linear ? linear_step(fitter, baseline, step, index, *linear)
                  : nonlinear_step(fitter, baseline, step, index + 1, std::move(last.fit));
    record(fitter, last, clock.seconds());
    if (!linear && last.fit.misfit && index + 1 < std::ssize(steps) && fitter.is_told_to_stop()) {
      stopped = outcome_of(StopReason::observer);  // a step that fits at once never looks
      break;
    }
  }
  fitter.latitude = {};
  last.cost = earlier + (fitter.forward.cost() - start) + fitter.recalled_cost;
  last.fit.outcome = stopped.value_or(outcome_of_all(fitter.result.steps, fitter.remarks));
  return last;
}

}  // namespace ohmlens
