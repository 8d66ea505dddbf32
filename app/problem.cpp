#include "ohmlens/app/problem.h"

#include "ohmlens/app/simulation.h"
#include "ohmlens/app/survey_input.h"
#include "ohmlens/app/true_model.h"
#include "ohmlens/base/input_error.h"
#include "ohmlens/base/memory.h"
#include "ohmlens/forward/profile_forward.h"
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
  idealize_side_poles(survey);
  for (const std::string& warning : survey.warnings) {
    run.warn(warning);
  }
  run.note(survey.notes);
  return survey;
}

std::unique_ptr<ForwardModel> forward_model(Run& run, Discretization discretization,
                                            Index n_sources, Index n_jacobian_rows) {
  const Index n_wavenumbers = discretization.n_wavenumbers();
  run.note({fmt::format("Mesh: {} parameter cells in all, {} unknowns, {} wavenumber{}.",
                        discretization.n_parameters(), discretization.n_unknowns, n_wavenumbers,
                        n_wavenumbers == 1 ? "" : "s")});
  const double needed = 8e-9 * discretization.n_unknowns * n_wavenumbers * (n_sources + 64) +
                        4e-9 * n_jacobian_rows * discretization.n_parameters();
  const double available = 1e-9 * memory_limit();
  if (needed > 0.9 * available) {
    throw InputError(
        fmt::format("this run needs about {:.1f} GB of memory, but the machine has {:.1f}; "
                    "split the line, raise Mesh/Cell size or lower Mesh/Refinement",
                    needed, available));
  }
  return std::make_unique<ForwardModel>(std::move(discretization));
}

Problem profile_problem(Run& run) {
  const Settings& settings = run.settings();
  Problem problem{.survey = read_survey(run), .map = logarithmic_map()};
  const Survey& survey = problem.survey;
  const Profile& profile = problem.profile.emplace(profile_of(survey));
  run.note(profile.notes);
  if (!survey.has_values()) {
    if (!settings.has_model()) {
      throw InputError(survey.file, survey.readings[0].line,
                       survey.has(&Reading::polarization)
                           ? "the file holds only IP values; name the file of resistances too"
                           : "the readings have no values; the header needs r, rhoa, or u and i");
    }
    run.note({"The file has no values, so they are simulated."});
    problem.survey = simulate_survey(run, survey, profile).survey;
  }
  problem.domain = profile_domain(profile, survey, settings.mesh);
  if (settings.has_model()) {
    const Ground ground = true_ground(settings);
    problem.true_conductivity = at_cell_centres(
        problem.domain.model_mesh(),
        [&](const Position& point) { return ground.conductivity_at(profile, point); });
  }
  problem.forward =
      forward_model(run, discretize_profile(problem.domain, profile, survey),
                    std::ssize(electrodes_in_use(survey)), std::ssize(survey.readings));
  problem.geometric_factors = geometric_factors(*problem.forward, profile, survey);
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
  problem.start =
      Vector::Constant(problem.domain.parameter_mesh.n_cells(),
                       std::log(median_conductivity(problem.rows, problem.geometric_factors)));
  return problem;
}

}  // namespace ohmlens
