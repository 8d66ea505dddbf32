#include "ohmlens/app/commands.h"
#include "ohmlens/app/problem.h"
#include "ohmlens/app/progress.h"
#include "ohmlens/app/survey_result.h"
#include "ohmlens/inverse/appraisal.h"
#include "ohmlens/inverse/gauss_newton.h"
#include "ohmlens/inverse/subsampled_gauss_newton.h"
#include "ohmlens/inverse/synthetic.h"

namespace ohmlens {
namespace {

bool is_sampled(const Settings& settings) { return settings.method == "subsampled-gauss-newton"; }

MisfitOptions misfit_options(const Problem& problem, const Settings& settings) {
  static const std::map<std::string, SourceSampling> samplings{
      {"subset", SourceSampling::subset},
      {"hutchinson", SourceSampling::hutchinson},
      {"gaussian", SourceSampling::gaussian}};
  MisfitOptions options = problem.misfit;
  if (is_sampled(settings)) {
    options.sampling = samplings.at(settings.sampling);
  }
  return options;
}

Fit minimize(const Misfit& misfit, const Problem& problem, const Settings& settings,
             const FitObserver& observer) {
  const Smoothness smoothness(problem.domain.parameter_mesh);
  if (is_sampled(settings)) {
    const SubsampledOptions options{{.max_iterations = settings.sampled_cg_iterations},
                                    static_cast<std::uint64_t>(settings.seed)};
    return subsampled_gauss_newton(misfit, smoothness, problem.start, settings.stopping, options,
                                   observer);
  }
  return gauss_newton(misfit, smoothness, problem.start, settings.stopping,
                      settings.set_aside_outliers ? Outliers::set_aside : Outliers::keep, observer);
}

}  // namespace

void invert_command(const Settings& settings) {
  Run run(settings);
  Problem problem =
      settings.reference_case == "none" ? profile_problem(run) : reference_problem(run);
  const SolveCounts& counts = problem.forward->counts();
  const Misfit misfit(*problem.forward, problem.protocol, problem.data, problem.map,
                      misfit_options(problem, settings));
  Progress progress(run, counts);
  const Fit fit = minimize(misfit, problem, settings, std::ref(progress));

  for (const Index reading : fit.outliers) {
    problem.data.flaws[reading] = Flaw::outlier;
  }

  SurveyResult result{problem.survey, problem.data, problem.geometric_factors,
                      fit.misfit->predicted(), fit.outcome};
  result.iterations = fit.iterations;
  result.pde_solves = counts.solves;
  result.factorizations = counts.factorizations;
  result.files["history.csv"] = progress.history_csv();
  const Mesh mesh = problem.domain.model_mesh();
  const Vector conductivity = problem.map.conductivity(fit.x).head(mesh.n_cells());
  result.model = {mesh, conductivity, coverage(*fit.misfit, mesh, conductivity),
                  problem.survey.electrodes, problem.profile};
  result.coverage_solves = counts.solves - result.pde_solves;
  if (problem.true_conductivity) {
    result.model_error = model_error(conductivity, *problem.true_conductivity);
  }
  finish(run, std::move(result));
}

}  // namespace ohmlens
