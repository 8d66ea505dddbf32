#include "ohmlens/app/further_fields.h"

#include "ohmlens/app/tables.h"
#include "ohmlens/base/statistics.h"
#include "ohmlens/inverse/polarization.h"
#include "ohmlens/inverse/resolution.h"
#include "ohmlens/survey/findings.h"

namespace ohmlens {

void add_polarization(Run& run, const Problem& problem, Solution& solution, SurveyResult& result) {
  const Settings& settings = run.settings();
  const Survey& survey = problem.survey;
  Observations rows = polarizations_of(survey, problem.rows, settings.ip.relative_error,
                                       settings.ip.absolute_error);
  if (!settings.ip.inverts || rows.n_used() == 0 ||
      solution.fit.outcome.status == Status::interrupted) {
    return;
  }
  if (!problem.series.names.empty()) {
    run.note({"The IP values of a series are not inverted; invert a step alone for them."});
    return;
  }
  std::vector<double> values;
  for (Index i = 0; i < rows.values.size(); ++i) {
    if (rows.used(i)) {
      values.push_back(rows.values[i]);
    }
  }
  // The model has the sign of most readings. Merging turns the rows of the other polarity, which IP
  // values must not feel.
  const double typical = median(values);
  const Vector polarities = problem.fitted.for_rows(Vector::Ones(solution.predicted.size()));
  const Vector signs = std::copysign(1, typical) * polarities;
  Observations turned = rows;
  turned.values.array() *= signs.array();
  const DistinctReadings fitted(survey, turned);

  const Misfit misfit(
      *problem.forward, problem.protocol, fitted.data, logarithmic_map(),
      {.scale = DataScale::linear,
       .plan = MemoryPlan(),
       .response = polarization_response(solution.fit, problem.map.conductivity(solution.fit.x))});
  const Interrupt interrupt;
  const Fit fit = gauss_newton(
      misfit, Smoothness(problem.structure),
      Vector::Constant(problem.start.size(), std::log(std::abs(typical))), settings.stopping,
      outliers_of(settings), [&](const FitIteration&) { return interrupt.control(); }, {}, {},
      edges_of(settings));
  fitted.set_aside(fit.outliers, Flaw::outlier, rows);
  const Vector predicted = signs.cwiseProduct(fitted.for_rows(fit.misfit->predicted()));
  const std::string name = survey.has_phases() ? "phase" : "chargeability";
  result.model.fields[name] =
      std::copysign(1, typical) * fit.x.head(problem.domain.n_model_cells).array().exp();
  result.files["predicted_ip.csv"] = predicted_csv(survey, rows, predicted);
  solution.figures["ip"] = {{"quantity", name},
                            {"unit", valid_utf8(survey.polarization_unit)},
                            {"status", name_of(fit.outcome.status)},
                            {"chi2", rows.chi2(predicted)},
                            {"iterations", fit.iterations},
                            {"readings_used", rows.n_used()}};
  run.note({fmt::format("The {} fits {} of {} IP values with chi2 {:.2f}.", name, rows.n_used(),
                        rows.values.size(), rows.chi2(predicted))});
  if (fit.outcome.status != Status::converged) {
    run.warn(fmt::format("The {} did not reach its target: {}.", name, fit.outcome.reason));
  }
}

void add_appraisal(Run& run, const Problem& problem, Solution& solution, SurveyResult& result) {
  const Settings& settings = run.settings();
  const AppraisalSettings& wanted = settings.appraisal;
  const Fit& fit = solution.fit;
  if ((!wanted.resolution && !wanted.depth_of_investigation) ||
      fit.outcome.status == Status::interrupted) {
    return;
  }
  if (fit.level_set.size() > 0 || solution.figures["method"] == "one-step") {
    run.warn("The Appraisal section is left out: it needs a smooth or blocky nonlinear fit.");
    return;
  }
  const Index n_cells = problem.domain.n_model_cells;
  const Vector departure = fit.x - problem.start;
  const Smoothness smoothness(edges_of(settings) == Edges::sharp
                                  ? total_variation_at(departure, problem.roughness)
                                  : problem.roughness);
  const double weight = weight_at(*fit.misfit, smoothness, departure);
  nlohmann::ordered_json& figures = solution.figures["appraisal"] = {{"weight", weight}};
  if (wanted.resolution) {
    const auto affordable = static_cast<Index>(
        0.3 * memory_per_rank(settings) / (32.0 * (departure.size() + solution.predicted.size())));
    const Resolution resolution = resolution_at(
        *fit.misfit, smoothness, weight, std::min(max_rank_of(problem.protocol), departure.size()),
        std::clamp<Index>(affordable, 16, wanted.max_rank), settings.seed);
    const Vector per_unknown =
        problem.map.derivative(fit.x).cwiseQuotient(problem.map.conductivity(fit.x));
    result.model.fields["resolution"] = resolution.diagonal.head(n_cells);
    result.model.fields["uncertainty"] =
        resolution.deviations.cwiseProduct(per_unknown).head(n_cells);
    figures.update({{"rank", resolution.rank},
                    {"truncation", resolution.truncation},
                    {"resolved_parameters", resolution.diagonal.sum()}});
    if (resolution.truncation > 0.1) {
      run.warn(
          fmt::format("{} directions understate the resolution and overstate the uncertainty; "
                      "raise Appraisal/Max rank.",
                      resolution.rank));
    }
  }
  if (wanted.depth_of_investigation) {
    Roughness damped = smoothness.terms();
    const Vector damping =
        roughness_of(problem.domain.parameter_mesh, 0.5 * least_extent(result.model.mesh)).damping;
    damped.damping.head(damping.size()) += damping;
    result.model.fields["doi"] =
        depth_of_investigation_index(*fit.misfit, Smoothness(damped), weight).head(n_cells);
  }
}

}  // namespace ohmlens
