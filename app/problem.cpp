#include "ohmlens/app/problem.h"

#include <unistd.h>

#include "ohmlens/app/simulation.h"
#include "ohmlens/app/true_model.h"
#include "ohmlens/base/input_error.h"
#include "ohmlens/forward/profile_forward.h"
#include "ohmlens/forward/simulate.h"
#include "ohmlens/inverse/appraisal.h"
#include "ohmlens/inverse/synthetic.h"
#include "ohmlens/meshes/box_domain.h"
#include "ohmlens/survey/reference_survey.h"
#include "ohmlens/survey/unified.h"

namespace ohmlens {
namespace {

Vector at_cell_centres(const Mesh& mesh, const std::function<double(const Position&)>& function) {
  Vector values(mesh.n_cells());
  for (int cell = 0; cell < mesh.n_cells(); ++cell) {
    values[cell] = function(mesh.centre(cell));
  }
  return values;
}

}  // namespace

Survey read_survey(Run& run) {
  if (run.settings().data_file.empty()) {
    throw InputError("no survey is given; name a file, or set Data/File");
  }
  Survey survey = read_unified(run.settings().data_file);
  run.say(fmt::format("{}: {} electrodes, {} readings.", survey.file, survey.electrodes.size(),
                      survey.readings.size()));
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
  const double available = 1e-9 * sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGE_SIZE);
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
                       "the readings have no values; the header needs r, rhoa, or u and i");
    }
    run.note({"The file has no values, so they are simulated."});
    problem.survey = simulate_survey(run, survey, profile).survey;
  }
  problem.protocol = protocol_of(survey);
  problem.domain = profile_domain(profile, survey, settings.mesh);
  if (settings.has_model()) {
    const Ground ground = true_ground(settings);
    problem.true_conductivity = at_cell_centres(
        problem.domain.model_mesh(),
        [&](const Position& point) { return ground.conductivity_at(profile, point); });
  }
  problem.forward =
      forward_model(run, discretize_profile(problem.domain, profile, survey),
                    std::ssize(electrodes_in(problem.protocol)), std::ssize(survey.readings));
  problem.geometric_factors = geometric_factors(*problem.forward, profile, survey);
  problem.data = observations_of(survey, problem.geometric_factors, settings.relative_error);
  run.note(problem.data.notes);
  if (problem.data.n_used() == 0) {
    throw InputError(survey.file, survey.readings[0].line,
                     "no reading is usable; the first: " + describe(problem.data.flaws[0]));
  }
  problem.start =
      Vector::Constant(problem.domain.parameter_mesh.n_cells(),
                       std::log(median_conductivity(problem.data, problem.geometric_factors)));
  return problem;
}

Problem reference_problem(Run& run) {
  const Settings& settings = run.settings();
  const int side = settings.reference_cells;
  if (settings.conductivity.empty() || !settings.data_file.empty()) {
    throw InputError("a reference case needs Model/Conductivity, and takes no data file");
  }
  if (side % 2 != 0 || settings.lower_bound >= settings.upper_bound) {
    throw InputError(
        "Reference case/Cells must be even, and its Lower bound below its Upper bound");
  }
  Problem problem{.survey = square_reference_survey(side),
                  .map = bounded_map(settings.lower_bound, settings.upper_bound),
                  .misfit = {DataScale::linear, Sensitivities::adjoint},
                  .start = Vector::Zero(side * side)};
  const std::vector<Position>& electrodes = problem.survey.electrodes;
  problem.protocol = protocol_of(problem.survey, VoltageReference::mean_of_receivers);
  problem.domain = box_domain(2, side, 1, electrodes);
  problem.true_conductivity =
      at_cell_centres(problem.domain.parameter_mesh, true_ground(settings).conductivity);
  const ForwardModel finer(discretize(box_domain(2, side, 2, electrodes), 1));
  problem.data = with_uniform_noise(simulate(finer, problem.protocol, *problem.true_conductivity),
                                    settings.reference_noise, settings.seed);
  run.note({fmt::format("Reference case: {} sources and {} receivers, with data from a finer grid.",
                        problem.protocol.currents.cols(), problem.protocol.measurements.cols())});
  problem.forward = forward_model(run, discretize(problem.domain, 1), std::ssize(electrodes), 0);
  return problem;
}

}  // namespace ohmlens
