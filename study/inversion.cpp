#include "ohmlens/study/inversion.h"

#include <format>
#include <ranges>

#include "ohmlens/base/input_error.h"
#include "ohmlens/base/statistics.h"
#include "ohmlens/inverse/appraisal/coverage.h"
#include "ohmlens/inverse/appraisal/segmentation.h"
#include "ohmlens/inverse/data/synthetic.h"
#include "ohmlens/meshes/site_domain.h"
#include "ohmlens/study/series.h"

namespace ohmlens {
namespace {

/// Of the body, as far as the arrays reach into it.
double thickness_seen(const Problem::Parts& parts, const Mesh& mesh) {
  if (!parts.site || parts.site->is_closed()) {
    return least_extent(mesh);
  }
  const auto [low, high] = mesh.bounds();
  const Position extent = high - low;
  return std::min({depth_sensed(*parts.site, *parts.series.reference.survey), extent.x(),
                   mesh.dimension == 3 ? extent.y() : infinity});
}

void add_model(Fitter& fitter, const Problem& problem, const Solution& solution) {
  Inversion& result = fitter.result;
  const Fit& fit = solution.fit;
  const ParameterLayout layout = problem.layout();
  const Vector& conductivity = result.parameters = fitter.prior.map.values(fit.x);
  Model& model = result.model = problem.model(conductivity);

  const Tally before = fitter.forward.cost();
  model.coverage = coverage(*solution.misfit, fit, model.mesh, result.seed);
  result.coverage_solves = (fitter.forward.cost() - before).solves;
  model.coverage_threshold =
      fitter.forward.layers() != nullptr
          ? 0
          : coverage_threshold(thickness_seen(fitter.parts, model.mesh), model.mesh.dimension,
                               solution.readings.rows.n_used());
  if (result.steps.size() > 1) {
    model.fields["ratio"] = result.steps[0].conductivity.cwiseQuotient(model.conductivity);
  }
  if (model.true_conductivity) {
    result.model_error = model_error(model.conductivity, *model.true_conductivity);
  }
  if (fit.level_set.size() > 0) {
    result.level_set = layout.model(fit.level_set);
  }
  if (const std::optional<UniformFit>& tank = fitter.parts.tank) {
    result.pairs = tank->pairs;
    result.tank = {tank->misfit, fitter.parts.domain.contacts.film_thickness() *
                                     layout.contacts(conductivity).cwiseInverse()};
  }
}

/// That of a series is of its last model as a whole, not of the change.
void add_latitude(Fitter& fitter, const Solution& solution) {
  Latitude& latitude = fitter.latitude;
  if (latitude.low.size() == 0 && solution.is_exact && !fitter.result.is_comparison) {
    latitude = latitude_of(fitter.problem_of(solution.readings, fitter.parts.prior), solution.fit);
  }
  for (const auto& [name, x] : {std::pair("lower", latitude.high), std::pair("upper", latitude.low),
                                std::pair("untrained", latitude.untrained)}) {
    if (x.size() > 0) {
      fitter.result.model.fields[name] = fitter.conductivity_at(x).cwiseInverse();
    }
  }
  for (const Vector& x : latitude.others) {
    fitter.result.other_conductivities.push_back(fitter.conductivity_at(x));
  }
}

void add_layers(Fitter& fitter, const Solution& solution) {
  const Domain& domain = fitter.parts.domain;
  const Vector shifts = domain.layout().contacts(fitter.result.parameters);
  for (const auto& [shift, half_length] : std::views::zip(shifts, domain.shifts.half_lengths)) {
    fitter.remarks.note(std::format(
        "The overlaps show that the ground at the stakes shifts the readings from MN/2 = {:g} m "
        "down, by {:+.0f}% against the longest MN. The model is without that shift.",
        half_length, 100 * (shift - 1)));
  }
  if (!fitter.result.is_series) {
    fitter.result.few_layers = fit_few_layers(fitter.problem_of(solution.readings), solution.fit);
  }
}

void judge_layers(Inversion& result, const ParameterLayout& layout) {
  constexpr double largest_shift = 3;  // a factor, beyond what the ground at a stake does
  constexpr double worst_ratio = 2;    // of the few layers' chi2 to that of the smooth ones
  if ((layout.contacts(result.parameters).array().log().abs() > std::log(largest_shift)).any()) {
    result.verdict.add(Grade::doubtful,
                       "The curve jumps too far where MN is widened; check its columns.");
  }
  if (result.few_layers && result.few_layers->chi2 > worst_ratio * std::max(1.0, result.chi2())) {
    result.verdict.add(Grade::doubtful,
                       "The few layers miss the readings; only the smooth model fits.");
  }
}

/// At x, with exact derivatives. The solution gives up its own, since two Jacobians may not fit.
Fit linearized_at(const Vector& x, const Fitter& fitter, Solution& solution) {
  Fit fit = solution.fit;
  solution.fit.misfit.reset();
  const bool is_coarse = solution.misfit->plan().storage == Storage::coarse_jacobian;
  if (is_coarse) {
    solution.misfit = exact_misfit(fitter.problem_of(solution.readings));
  }
  if (is_coarse || x != fit.x) {
    fit.x = x;
    fit.misfit.reset();
    fit.misfit = solution.misfit->evaluate(x, weighing_of(fit, *solution.misfit));
  }
  return fit;
}

void add_polarization(Fitter& fitter, Solution& solution, const Context& context) {
  const InversionOptions& options = fitter.options;
  Inversion& result = fitter.result;
  if (!options.ip.inverts || !has_polarization(solution.readings)) {
    return;
  }
  if (result.is_series) {
    fitter.remarks.note(
        "The IP values of a series are not inverted; invert a step alone for them.");
    return;
  }
  solution.fit = linearized_at(solution.fit.x, fitter, solution);
  const PolarizationFit& ip = result.ip.emplace(fit_polarization(
      fitter.problem_of(solution.readings), solution.fit, options.ip, options.method,
      [&] { return context.control(); }, fitter.remarks));
  const std::string name = result.survey->has_phases() ? "phase" : "chargeability";
  result.model.fields[name] = ip.model;
  fitter.remarks.note(std::format("The {} fits {} of {} IP values with chi2 {:.2f}.", name,
                                  ip.rows.n_used(), ip.predicted.size(), ip.chi2()));
  if (ip.outcome.status != Status::converged) {
    fitter.remarks.warn(
        std::format("The {} did not reach its target: {}.", name, ip.outcome.reason));
  }
}

void add_appraisal(Fitter& fitter, Solution& solution) {
  Inversion& result = fitter.result;
  if (!fitter.options.appraisal.is_wanted()) {
    return;
  }
  if (result.level_set.size() > 0 || result.one_step_weight) {
    fitter.remarks.warn(
        "The Appraisal section is left out: it needs a smooth or blocky nonlinear fit.");
    return;
  }
  const bool is_refitted = solution.fit.refit_prior && fitter.smooth_model.size() > 0;
  if (is_refitted) {
    fitter.remarks.note("The Appraisal section describes the smooth model.");
  }
  const Fit fit =
      linearized_at(is_refitted ? fitter.smooth_model : solution.fit.x, fitter, solution);
  const Appraisal& appraisal = result.appraisal.emplace(appraise(
      fitter.problem_of(solution.readings), fit, fitter.options.appraisal, fitter.remarks));
  for (const auto& [name, values] : {std::pair("doi", appraisal.depth_of_investigation),
                                     std::pair("resolution", appraisal.resolution),
                                     std::pair("uncertainty", appraisal.uncertainty)}) {
    if (values.size() > 0) {
      result.model.fields[name] = values;
    }
  }
}

Verdict verdict_on_all(const std::vector<StepResult>& steps) {
  constexpr std::size_t max_reasons = 8;
  Verdict verdict;
  for (const StepResult& step : steps) {
    for (const std::string& reason : step.verdict.reasons) {
      if (verdict.reasons.size() < max_reasons || step.verdict.grade > verdict.grade) {
        verdict.add(
            step.verdict.grade,
            std::format("{}: {}", &step == steps.data() ? "The reference" : step.name, reason));
      }
    }
  }
  return verdict;
}

Inversion run_inversion(const Problem& problem, const InversionOptions& options,
                        const Context& context, const Resumption& resumption) {
  const Stopwatch clock;
  Fitter fitter(problem, options, context, resumption);
  const Problem::Parts& parts = problem.parts();
  Inversion& result = fitter.result;
  if (!result.is_series && parts.series_options.imaging == Imaging::one_step) {
    throw InputError("one-step imaging needs --reference, or several frames");
  }
  const FitStopping stopping = parts.site ? result.stopping.for_ground() : result.stopping;
  Solution solution = result.is_series ? solve_series(fitter, stopping)
                                       : fitter.solve(parts.series.reference, stopping);
  add_model(fitter, problem, solution);

  Readings& readings = solution.readings;
  result.survey = readings.survey;
  result.data = readings.rows;
  result.predicted = readings.fitted.for_rows(solution.predicted);
  result.geometric_factors = readings.geometric_factors;
  result.outcome = solution.fit.outcome;
  result.iterations = solution.fit.iterations;
  result.cost = solution.cost;
  result.method = solution.method;
  result.method_seconds = solution.seconds;
  if (result.outcome.status != Status::interrupted) {
    if (options.appraisal.band) {
      add_latitude(fitter, solution);
    }
    if (fitter.forward.layers() != nullptr) {
      add_layers(fitter, solution);
    }
    add_polarization(fitter, solution, context);
    add_appraisal(fitter, solution);
  }
  result.weight = result.one_step_weight.value_or(solution.weight);
  if (!result.is_series) {
    fitter.note_errors(solution);
  }
  conclude(result, true, fitter.remarks);
  result.verdict =
      result.steps.empty() ? fitter.verdict_on(solution) : verdict_on_all(result.steps);
  if (fitter.forward.layers() != nullptr) {
    judge_layers(result, problem.layout());
  }
  // Uniform ground would not fit under a wrong geometry.
  const Vector& conductivity = result.model.conductivity;
  if (parts.site && conductivity.minCoeff() < conductivity.maxCoeff()) {
    for (const auto& doubts : {result.survey->doubts, parts.site->warnings}) {
      for (const std::string& doubt : doubts) {
        result.verdict.add(Grade::doubtful, doubt);
      }
    }
  }
  result.seconds = parts.seconds + clock.seconds();
  return std::move(result);
}

}  // namespace

Inversion invert(const Problem& problem, const InversionOptions& options, const Context& context,
                 const Resumption& resumption) {
  check_options(options);
  check_options(context);
  if (context.device != DeviceKind::cpu && context.device != problem.parts().resources.device()) {
    throw InputError(
        "a problem runs on the device that it was made with; give both the same context");
  }
  Context of_problem = context;
  of_problem.ranks = problem.parts().resources.ranks();
  return on_threads(context.threads,
                    [&] { return run_inversion(problem, options, of_problem, resumption); });
}

Eigen::MatrixXi segmentation_of(const Inversion& inversion, int side) {
  const Model& model = inversion.model;
  if (side < 1 || model.mesh.n_cells() == 0) {
    throw InputError("a segmentation needs a model and at least one pixel");
  }
  if (inversion.level_set.size() > 0) {
    return segment(model.mesh, inversion.level_set, side);
  }
  const Vector logs = model.fields.contains("ratio")
                          ? Vector(-model.fields.at("ratio").array().log())
                          : Vector(model.conductivity.array().log());
  return segment(model.mesh, class_indicator(logs.array() - median({logs.begin(), logs.end()})),
                 side);
}

}  // namespace ohmlens
