#include "ohmlens/output/files/summary.h"

#include <ranges>

#include "ohmlens/base/text.h"
#include "ohmlens/survey/quality/findings.h"

namespace ohmlens {
namespace {

using Json = nlohmann::ordered_json;

Json opening(const char* command, const Outcome& outcome) {
  return {{"command", command}, {"status", name_of(outcome.status)}, {"reason", outcome.reason}};
}

template <class AnyResult>
Json closed(Json summary, const AnyResult& result) {
  summary.update({{"wall_seconds", result.seconds},
                  {"seed", result.seed},
                  {"version", OHMLENS_VERSION},
                  {"notes", result.notes}});
  return summary;
}

Json figures_of(const Result& result, int iterations, std::size_t coverage_solves) {
  Json set_aside = Json::object();
  for (const auto& [flaw, count] : count_flaws(result.data)) {
    set_aside[name_of(flaw)] = count;
  }
  Json suspects = Json::array();
  for (const int electrode : result.suspect_electrodes) {
    suspects.push_back(electrode + 1);
  }
  Json figures{
      {"chi2", result.chi2()},
      {"iterations", iterations},
      {"pde_solves", result.cost.solves},
      {"factorizations", result.cost.factorizations},
      {"coverage_solves", coverage_solves},
      {"readings", result.predicted.size()},
      {"readings_used", result.data.n_used()},
      {"set_aside", set_aside},
      {"suspect_electrodes", suspects},
      {"parameters", result.model.mesh.n_cells()},
      {"dimension",
       result.model.site && result.model.site->is_layered() ? 1 : result.model.mesh.dimension},
      {"coverage_threshold", result.model.coverage_threshold}};
  if (!result.survey->coordinate_system.empty()) {
    figures["coordinate_system"] = result.survey->coordinate_system;
  }
  return figures;
}

Json figures_of(const Attempt& attempt) {
  Json figures{{"method", attempt.method},
               {"status", name_of(attempt.outcome.status)},
               {"chi2", attempt.chi2},
               {"iterations", attempt.iterations},
               {"pde_solves", attempt.cost.solves},
               {"factorizations", attempt.cost.factorizations},
               {"method_seconds", attempt.seconds}};
  if (attempt.model_error) {
    figures["model_error"] = *attempt.model_error;
  }
  return figures;
}

Json figures_of(const StepResult& step) {
  return {{"name", step.name},
          {"status", name_of(step.outcome.status)},
          {"verdict", name_of(step.verdict.grade)},
          {"chi2", step.chi2()},
          {"readings", step.data.values.size()},
          {"readings_used", step.data.n_used()},
          {"iterations", step.iterations}};
}

Json figures_of(const OptimizerRun& run, const Outcome& outcome) {
  const Iteration& last = run.last();
  return {
      {"method", run.method},    {"status", name_of(outcome.status)},   {"reason", outcome.reason},
      {"objective", last.value}, {"gradient_norm", last.gradient_norm}, {"iterations", last.index},
      {"passes", last.work},     {"method_seconds", last.seconds}};
}

void add_methods(Json& summary, const Inversion& inversion) {
  summary["method"] = inversion.method;
  if (inversion.one_step_weight) {
    return;
  }
  summary["method_seconds"] = inversion.method_seconds;
  for (const Attempt& attempt : inversion.attempts) {
    if (inversion.is_comparison && attempt.time_step == inversion.attempts.back().time_step) {
      summary["methods"].push_back(figures_of(attempt));
    }
  }
}

void add_steps(Json& summary, const Inversion& inversion) {
  for (const StepResult& step : inversion.steps | std::views::drop(1)) {
    summary["steps"].emplace_back(figures_of(step))["seconds"] = step.seconds;
  }
  for (const Date date : inversion.dates) {
    summary["dates"].push_back(date_text(date));
  }
  if (!inversion.steps.empty() && !inversion.tank) {
    summary["reference"] = figures_of(inversion.steps[0]);
  }
}

void add_layers(Json& summary, const Inversion& inversion) {
  if (const std::optional<FewLayers>& few = inversion.few_layers) {
    summary["layers_chi2"] = few->chi2;
    for (const auto& [layer, conductivity] : std::views::enumerate(few->best.conductivities)) {
      const auto bottom_of = [&](const Layers& layers) {
        return layer < layers.depths.size() ? layers.depths[layer] : missing;
      };
      summary["layers"].push_back({{"resistivity", 1 / conductivity},
                                   {"lower", 1 / few->highest.conductivities[layer]},
                                   {"upper", 1 / few->lowest.conductivities[layer]},
                                   {"bottom", bottom_of(few->best)},
                                   {"bottom_lower", bottom_of(few->lowest)},
                                   {"bottom_upper", bottom_of(few->highest)}});
    }
  }
  for (std::size_t i = 0; !inversion.further_sites.empty() && i <= inversion.further_sites.size();
       ++i) {
    const Inversion& site = i == 0 ? inversion : inversion.further_sites[i - 1];
    summary["sites"].push_back({{"name", inversion.survey->sites.at(i)},
                                {"status", name_of(site.outcome.status)},
                                {"verdict", name_of(site.verdict.grade)},
                                {"chi2", site.chi2()},
                                {"median_misfit_percent", site.median_misfit_percent()},
                                {"readings_used", site.data.n_used()},
                                {"verdict_reasons", joined(site.verdict.reasons, " ")}});
  }
}

void add_further_fits(Json& summary, const Inversion& inversion) {
  add_layers(summary, inversion);
  if (const std::optional<TankFindings>& tank = inversion.tank) {
    summary["uniform_misfit"] = tank->uniform_misfit;
    summary["contact_impedances"] = std::vector(std::from_range, tank->contact_impedances);
  }
  if (const std::optional<PolarizationFit>& ip = inversion.ip) {
    summary["ip"] = {{"quantity", inversion.survey->has_phases() ? "phase" : "chargeability"},
                     {"unit", inversion.survey->polarization_unit},
                     {"status", name_of(ip->outcome.status)},
                     {"chi2", ip->chi2()},
                     {"iterations", ip->iterations},
                     {"readings_used", ip->rows.n_used()}};
  }
  if (const std::optional<Appraisal>& appraisal = inversion.appraisal) {
    summary["appraisal"]["weight"] = appraisal->weight;
    if (appraisal->resolution.size() > 0) {
      summary["appraisal"].update({{"rank", appraisal->rank},
                                   {"truncation", appraisal->truncation},
                                   {"resolved_parameters", appraisal->resolved_parameters}});
    }
  }
}

}  // namespace

Json summary_of(const Inversion& inversion) {
  Json summary = opening("invert", inversion.outcome);
  summary.update(figures_of(inversion, inversion.iterations, inversion.coverage_solves));
  summary.update({{"rms_percent", inversion.rms_percent()},
                  {"median_misfit_percent", inversion.median_misfit_percent()}});
  summary.update({{"verdict", name_of(inversion.verdict.grade)},
                  {"verdict_reasons", inversion.verdict.reasons},
                  {"prior", name_of(inversion.prior)},
                  {"weight", inversion.weight}});
  if (inversion.model_error) {
    summary["model_error"] = *inversion.model_error;
  }
  add_methods(summary, inversion);
  add_steps(summary, inversion);
  add_further_fits(summary, inversion);
  return closed(summary, inversion);
}

Json summary_of(const Simulation& simulation) {
  Json summary = opening("simulate", {Status::converged, "the readings were simulated"});
  summary.update(figures_of(simulation, 0, 0));
  return closed(summary, simulation);
}

Json summary_of(const Training& training) {
  Json summary = opening("fit", training.outcome);
  summary.update(figures_of(training.runs[training.best], training.outcome));
  summary.update({{"rows", training.n_rows},
                  {"parameters", training.weights.size()},
                  {"ridge", training.ridge},
                  {"load_seconds", training.load_seconds}});
  for (const OptimizerRun& run : training.runs) {
    if (training.is_comparison) {
      summary["methods"].push_back(figures_of(run, run.outcome));
    }
  }
  return closed(summary, training);
}

}  // namespace ohmlens
