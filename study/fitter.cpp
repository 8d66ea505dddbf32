#include "ohmlens/study/fitter.h"

#include <algorithm>
#include <format>
#include <ranges>

#include "ohmlens/base/input_error.h"
#include "ohmlens/base/statistics.h"
#include "ohmlens/inverse/data/synthetic.h"

namespace ohmlens {
namespace {

/// A converged one with fewer solves, or else a closer fit.
bool is_better(const Attempt& one, const Attempt& other) {
  const auto rank = [](const Attempt& attempt) {
    const bool has_converged = attempt.outcome.status == Status::converged;
    return std::pair(!has_converged, has_converged ? attempt.cost.solves : attempt.chi2);
  };
  return rank(one) < rank(other);
}

/// An outlier keeps the reason that the screening had given it, if any.
void adopt_findings(Readings& readings, const Fit& fit, const std::vector<Flaw>& screened_flaws) {
  readings.set_aside(fit.outliers, Flaw::outlier);
  for (auto&& [flaw, screened] : std::views::zip(readings.rows.flaws, screened_flaws)) {
    flaw = flaw == Flaw::outlier && screened != Flaw::none ? screened : flaw;
  }
  if (fit.error_parts) {
    readings.fitted.adopt_errors(fit.errors, readings.rows);
  }
}

}  // namespace

Fitter::Fitter(const Problem& problem, const InversionOptions& inversion_options,
               const Context& context, const Resumption& resumption)
    : parts(problem.parts()),
      options(inversion_options),
      forward(parts.forward.counted_apart()),
      prior(parts.prior),
      remarks(context.log, parts.notes),
      context_(context),
      resumption_(resumption) {
  result.stopping = options.method.stopping;
  result.is_comparison = count_methods(options.method) > 1;
  result.is_series = !parts.series.steps.empty();
  result.seed = context.seed;
}

Vector Fitter::conductivity_at(const Vector& x) const {
  return parts.domain.layout().model(prior.map.values(x));
}

Verdict Fitter::verdict_on(const Solution& solution) const {
  const Readings& readings = solution.readings;
  const FitFindings findings{solution.fit.outcome.status,
                             options.method.stopping.target_chi2,
                             !parts.tank,
                             readings.fitted.rows_of(solution.fit.unchecked),
                             solution.fit.widest_gap,
                             options.method.weight.has_value()};
  return verdict_of({readings.survey, readings.rows, readings.fitted.for_rows(solution.predicted)},
                    findings);
}

void Fitter::note_errors(const Solution& solution) {
  if (const std::optional<ErrorParts>& estimate = solution.fit.error_parts) {
    const Observations& rows = solution.readings.rows;
    std::vector<double> shares;
    for (Index i = 0; i < rows.values.size(); ++i) {
      if (rows.used(i)) {
        shares.push_back(rows.errors[i] / std::abs(rows.values[i]));
      }
    }
    remarks.note(
        std::format("The residuals put the errors{} at {:.2g}% in the median{}.",
                    result.is_series ? " of the reference" : "", 100 * median(shares),
                    estimate->absolute > 0
                        ? std::format(", with an absolute part of {:.2g} ohm", estimate->absolute)
                        : ""));
  }
}

void Fitter::mark_start() const {
  // All ranks have read any earlier checkpoint by the time that they answer.
  if (!forward.ranks().any(resumption_.from.has_value()) && forward.ranks().rank() == 0 &&
      resumption_.keep) {
    resumption_.keep({});
  }
}

Continuation Fitter::resume(Attempt& attempt, const Readings& readings) {
  if (!resumption_.from || !resumption_.from->state) {
    return {};
  }
  const DescentState& state = *resumption_.from->state;
  const Judgement& judgement = state.judgement;
  const Observations& data = readings.fitted.data;
  const Index count = data.values.size();
  const auto is_no_reading = [&](Index i) { return i < 0 || i >= count; };
  if (state.x.size() != prior.reference.size() ||
      (judgement.confidence.size() > 0 && judgement.confidence.size() != count) ||
      (judgement.error_parts && data.least_errors.values.size() == 0) ||
      std::ranges::any_of(judgement.unchecked, is_no_reading) ||
      std::ranges::any_of(judgement.stand_ins, is_no_reading, &StandIn::reading)) {
    throw InputError("the checkpoint is of other data or another mesh");
  }
  remarks.note(std::format("Resumed after iteration {}.", state.iterations));
  attempt.history = resumption_.from->history;
  attempt.cost = resumption_.from->cost;
  return {state};
}

Fit Fitter::run(const InversionMethod& method, const Prior& smoothness, Continuation continuation,
                Attempt& attempt) {
  const Stopwatch clock;
  const Tally earlier = attempt.cost;
  const Tally start = forward.cost();
  const auto cost = [&] { return earlier + (forward.cost() - start); };
  if (!result.is_series && !result.is_comparison && resumption_.keep &&
      forward.ranks().rank() == 0) {
    continuation.keep = [&](const DescentState& state) {
      resumption_.keep({state, cost(), attempt.history});
    };
  }
  const auto observer = [&](FitIteration iteration) {
    const Vector* x = std::exchange(iteration.x, nullptr);
    if (x != nullptr && options.keeps_iterations) {
      result.iterated_conductivities.push_back(conductivity_at(*x));
    }
    attempt.history.push_back({iteration, cost(), clock.seconds()});
    if (context_.observer) {
      context_.observer(attempt);
    }
    return context_.control();
  };
  Fit fit = method.run(smoothness, observer, continuation);
  attempt.outcome = fit.outcome;
  attempt.chi2 = fit.misfit->chi2();
  attempt.iterations = fit.iterations;
  attempt.cost = cost();
  attempt.seconds = clock.seconds();
  if (parts.true_conductivity) {
    attempt.model_error = model_error(conductivity_at(fit.x), *parts.true_conductivity);
  }
  return fit;
}

Solution Fitter::solve(Readings readings, const FitStopping& stopping, std::optional<int> time_step,
                       std::shared_ptr<MisfitEvaluation> at_first_guess) {
  Solution best{std::move(readings)};
  const InverseProblem problem = problem_of(best.readings);
  const std::vector<Flaw> screened_flaws = best.readings.rows.flaws;
  if (time_step.value_or(0) == 0 && judges_readings(problem, options.method)) {
    best.readings.admit_wrong_signs();
  }
  MethodOptions listed = options.method;
  listed.stopping = stopping;
  const std::vector<InversionMethod> methods = set_up_methods(problem, listed, remarks);
  const Smoothness smoothness(prior.roughness);
  if (!time_step) {
    mark_start();
  }

  std::optional<Attempt> leader;
  for (const InversionMethod& method : methods) {
    Attempt attempt{.method = method.label,
                    .time_step = time_step,
                    .name = best.readings.name,
                    .cost = parts.cost};
    Continuation continuation = time_step ? Continuation() : resume(attempt, best.readings);
    continuation.take_evaluation = [&] { return std::move(at_first_guess); };
    Fit fit = run(method, smoothness, std::move(continuation), attempt);
    result.attempts.push_back(attempt);
    if (!leader || is_better(attempt, *leader)) {
      leader = attempt;
      best.fit = std::move(fit);
      best.misfit = method.misfit;
      best.cost = attempt.cost;
      best.method = attempt.method;
      best.seconds = attempt.seconds;
      best.weight = attempt.history.empty() ? missing : attempt.history.back().iteration.weight;
    }
    if (attempt.outcome.status == Status::interrupted) {
      best.fit.outcome = attempt.outcome;
      break;
    }
  }
  adopt_findings(best.readings, best.fit, screened_flaws);
  best.predicted = best.fit.misfit->predicted();
  return best;
}

}  // namespace ohmlens
