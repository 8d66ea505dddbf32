#include "ohmlens/app/problem.h"

#include "ohmlens/app/simulation.h"
#include "ohmlens/app/survey_input.h"
#include "ohmlens/app/true_model.h"
#include "ohmlens/base/input_error.h"
#include "ohmlens/forward/site_forward.h"
#include "ohmlens/inverse/appraisal.h"
#include "ohmlens/survey/distant_poles.h"
#include "ohmlens/survey/findings.h"

namespace ohmlens {

Survey read_survey(Run& run) {
  Survey survey = load_survey(run.settings());
  run.say(
      fmt::format("{}: {} format, {} electrodes, {} readings{}.", survey.file, survey.format,
                  survey.electrodes.size(), survey.readings.size(),
                  survey.parts.empty() ? "" : fmt::format(" in {} files", survey.parts.size())));
  require_positions(survey);
  if (run.settings().geometry_type == "auto" || run.settings().geometry_type == "profile") {
    idealize_side_poles(survey);
  }
  for (const std::string& warning : survey.warnings) {
    run.warn(warning);
  }
  run.note(survey.notes);
  return survey;
}

Problem survey_problem(Run& run) {
  const Settings& settings = run.settings();
  Problem problem{.survey = read_survey(run), .map = logarithmic_map()};
  Survey& survey = problem.survey;
  const Site& site = problem.site.emplace(settle_site(survey, settings));
  run.describe(site);
  if (!survey.has_values()) {
    if (!settings.has_model()) {
      throw InputError(survey.file, survey.readings[0].line,
                       survey.has(&Reading::polarization)
                           ? "the file holds only IP values; name the file of resistances too"
                           : "the readings have no values; the header needs r, rhoa, or u and i");
    }
    run.note({"The file has no values, so they are simulated."});
    problem.survey = simulate_survey(run, survey, site).survey;
  }
  problem.domain = domain_of(site, survey, settings.mesh);
  if (settings.has_model()) {
    const Ground ground = true_ground(settings);
    problem.true_conductivity =
        at_cell_centres(problem.domain.model_mesh(),
                        [&](const Position& point) { return ground.conductivity_at(site, point); });
  }
  problem.forward = forward_model(run, problem.domain.forward_mesh,
                                  [&] { return discretize_site(problem.domain, site, survey); });
  problem.geometric_factors = geometric_factors(*problem.forward, site, survey);
  adopt_factors(survey, site, problem.geometric_factors);
  problem.rows = observations_of(survey, problem.geometric_factors, screening_of(settings, survey));
  run.note(problem.rows.notes);
  if (problem.rows.n_used() == 0) {
    throw InputError(
        survey.file, survey.readings[0].line,
        fmt::format("no reading is usable; the first: {}", describe(problem.rows.flaws[0])));
  }
  problem.fitted = DistinctReadings(survey, problem.rows);
  problem.protocol = protocol_of(problem.fitted.survey);
  run.note(problem.fitted.data.notes);
  problem.roughness = roughness_of(problem.domain.parameter_mesh);
  problem.start =
      Vector::Constant(problem.domain.parameter_mesh.n_cells(),
                       std::log(median_conductivity(problem.rows, problem.geometric_factors)));
  return problem;
}

}  // namespace ohmlens
