#include "ohmlens/study/fitter.h"

#include <algorithm>
#include <format>
#include <ranges>

#include "ohmlens/base/input_error.h"
#include "ohmlens/base/statistics.h"
#include "ohmlens/forward/site_forward.h"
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

ForwardModel model_to_fit_with(const Problem::Parts& parts, const MethodOptions& method) {
  const ForwardModel& model = parts.forward;
  const bool is_wanted =
      method.coarse_steps ? method.coarse_steps == CoarseSteps::always : coarse_model_pays(model);
  const bool is_of_use = parts.site && !parts.site->is_layered() && model.on_device() == nullptr &&
                         parts.prior.kind != PriorKind::level_set &&
                         (method.name == "auto" || method.name.contains("gauss-newton"));
  return (is_wanted && is_of_use
              ? with_coarse_model(model, parts.domain, *parts.site, *parts.series.reference.survey)
              : model)
      .counted_apart();
}

}  // namespace

Fitter::Fitter(const Problem& problem, const InversionOptions& inversion_options,
               const Context& context, const Resumption& resumption)
    : parts(problem.parts()),
      options(inversion_options),
      forward(model_to_fit_with(parts, options.method)),
      prior(parts.prior),
      remarks(context.log, parts.notes),
      context_(context),
      resumption_(resumption) {
  result.stopping = options.method.stopping;
  result.is_comparison = count_methods(options.method) > 1;
  result.is_series = !parts.series.steps.empty();
  result.seed = context.seed;
  result.has_known_edges = prior.has_zones;
  result.prior = std::max(prior.kind, PriorKind::smooth);
  if (resumption.from) {  // a fit that ran out of iterations may now have more
    const std::vector<FinishedFit>& steps = resumption.from->steps;
    to_recall_ = {steps.begin(), std::ranges::find_if(steps, [&](const FinishedFit& step) {
                    return step.fit.outcome.status == Status::budget &&
                           step.fit.iterations < options.method.stopping.max_iterations;
                  })};
  }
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
  if (forward.ranks().any(true) && forward.ranks().rank() == 0 && resumption_.keep) {
    Checkpoint start = resumption_.from.value_or(Checkpoint());
    start.steps.resize(to_recall_.size());
    resumption_.keep(start);
  }
}

FinishedFit Fitter::recall(const Misfit& misfit, int time_step) {
  FinishedFit step = to_recall_.front();
  to_recall_ = to_recall_.subspan(1);
  Fit& fit = step.fit;
  const Index count = misfit.whole().observed.size();
  const auto is_no_reading = [&](Index i) { return i < 0 || i >= count; };
  if (fit.x.size() != prior.reference.size() || step.predicted.size() != count ||
      (fit.errors.size() != count && (fit.errors.size() > 0 || fit.error_parts)) ||
      step.best >= step.attempts.size() || std::ranges::any_of(fit.outliers, is_no_reading) ||
      std::ranges::any_of(fit.unchecked, is_no_reading)) {
    throw InputError("the checkpoint is of other data or another mesh");
  }
  for (Attempt& attempt : step.attempts) {
    attempt.time_step = time_step;
    recalled_cost = recalled_cost + (time_step > 0 ? attempt.cost - parts.cost : Tally());
  }
  if (to_recall_.empty()) {
    remarks.note(time_step == 0 ? "Resumed after the reference."
                                : std::format("Resumed after time step {}.", time_step));
  }
  if (time_step == std::ssize(parts.series.steps)) {  // the coverage needs its Jacobian
    fit.misfit = misfit.evaluate(fit.x, weighing_of(fit, misfit));
    if (!fit.misfit) {
      throw InputError("the checkpoint holds no valid model; start again with --overwrite");
    }
  }
  return step;
}

FinishedFit Fitter::attempt_all(const std::vector<InversionMethod>& methods,
                                const Readings& readings, std::optional<int> time_step,
                                std::shared_ptr<MisfitEvaluation> at_first_guess) {
  const Smoothness smoothness(prior.roughness);
  FinishedFit all;
  for (const InversionMethod& method : methods) {
    Attempt& attempt = all.attempts.emplace_back(Attempt{
        .method = method.label, .time_step = time_step, .name = readings.name, .cost = parts.cost});
    Continuation continuation = time_step ? Continuation() : resume(attempt, readings);
    continuation.take_evaluation = [&] { return std::move(at_first_guess); };
    Fit fit = run(method, readings, smoothness, std::move(continuation), attempt);
    if (all.attempts.size() == 1 || is_better(attempt, all.attempts[all.best])) {
      all.best = all.attempts.size() - 1;
      all.fit = std::move(fit);
    }
    if (attempt.outcome.status == Status::interrupted) {
      all.fit.outcome = attempt.outcome;
      break;
    }
  }
  all.predicted = all.fit.misfit->predicted();
  if (time_step && all.fit.outcome.status != Status::interrupted && resumption_.keep_step &&
      forward.ranks().rank() == 0) {
    resumption_.keep_step(all);
  }
  return all;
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
  const std::optional<RefitState>& refit = resumption_.from->refit;
  if (state.x.size() != prior.reference.size() || (refit && refit->x.size() != state.x.size()) ||
      !state.calibration.fits(count, forward.n_parameters()) ||
      (refit && !refit->calibration.fits(count, forward.n_parameters())) ||
      (judgement.confidence.size() > 0 && judgement.confidence.size() != count) ||
      (judgement.error_parts && data.least_errors.values.size() == 0) ||
      std::ranges::any_of(judgement.unchecked, is_no_reading) ||
      std::ranges::any_of(judgement.stand_ins, is_no_reading, &StandIn::reading)) {
    throw InputError("the checkpoint is of other data or another mesh");
  }
  remarks.note(
      std::format("Resumed after iteration {}.", refit ? refit->iterations : state.iterations));
  attempt.history = resumption_.from->history;
  attempt.cost = resumption_.from->cost;
  return {state};
}

void Fitter::improve(Fit& fit, const InversionMethod& method, const Readings& readings,
                     const FitObserver& observer, const RefitContinuation& continuation) {
  // The refit knows no l1 norm. For the default, the body must be open ground.
  const bool is_wanted = (prior.kind == PriorKind::evidence ||
                          (prior.kind == PriorKind::automatic && parts.site &&
                           !parts.site->is_closed() && !parts.site->is_layered())) &&
                         method.is_exact && !result.is_comparison &&
                         options.method.norm != Norm::l1;
  // A reference that fits needs no structure.
  if (!is_wanted || fit.outcome.status > Status::stalled || fit.x == prior.reference) {
    return;
  }
  smooth_model = fit.x;
  FinalModel last = improved(problem_of(readings), *method.misfit, std::move(fit), prior.kind,
                             options.method.stopping, observer, remarks, continuation);
  fit = std::move(last.fit);
  latitude = std::move(last.latitude);
}

Fit Fitter::run(const InversionMethod& method, const Readings& readings, const Prior& smoothness,
                Continuation continuation, Attempt& attempt) {
  const Stopwatch clock;
  const Tally earlier = attempt.cost;
  const Tally start = forward.cost();
  const auto cost = [&] { return earlier + (forward.cost() - start); };
  std::optional<DescentState> smooth = continuation.from;
  RefitContinuation of_refit{smooth ? resumption_.from.value().refit : std::nullopt};
  if (!result.is_series && !result.is_comparison && resumption_.keep &&
      forward.ranks().rank() == 0) {
    continuation.keep = [&](const DescentState& state) {
      smooth = state;
      resumption_.keep({smooth, cost(), attempt.history});
    };
    of_refit.keep = [&](const RefitState& state) {
      resumption_.keep({smooth, cost(), attempt.history, {}, state});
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
  improve(fit, method, readings, observer, of_refit);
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
  if (!time_step) {
    mark_start();
  }
  FinishedFit all = time_step && !to_recall_.empty()
                        ? recall(*methods[0].misfit, *time_step)
                        : attempt_all(methods, best.readings, time_step, std::move(at_first_guess));
  const Attempt& leader = all.attempts[all.best];
  best.fit = std::move(all.fit);
  best.misfit = methods.at(all.best).misfit;
  best.is_exact = methods.at(all.best).is_exact;
  if (result.prior != PriorKind::learned) {
    result.prior = best.fit.refit_prior.value_or(result.prior);
  }
  best.predicted = std::move(all.predicted);
  best.cost = leader.cost;
  best.method = leader.method;
  best.seconds = leader.seconds;
  for (const HistoryRow& row : leader.history) {  // the steps of a refit have none
    best.weight = std::isnan(row.iteration.weight) ? best.weight : row.iteration.weight;
  }
  result.attempts.append_range(all.attempts);
  adopt_findings(best.readings, best.fit, screened_flaws);
  return best;
}

}  // namespace ohmlens
