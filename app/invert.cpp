#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "ohmlens/app/checkpoint.h"
#include "ohmlens/app/commands.h"
#include "ohmlens/app/inversion_method.h"
#include "ohmlens/app/progress.h"
#include "ohmlens/app/survey_result.h"
#include "ohmlens/forward/ranks.h"
#include "ohmlens/inverse/appraisal.h"
#include "ohmlens/inverse/synthetic.h"

namespace ohmlens {
namespace {

struct Candidate {
  const InversionMethod* method;
  Fit fit;
  Tally cost;
  std::optional<double> model_error;

  /// A converged one with fewer solves, or else a closer fit.
  bool is_better_than(const Candidate& other) const {
    const auto rank = [](const Candidate& candidate) {
      const bool has_converged = candidate.fit.outcome.status == Status::converged;
      return std::pair(!has_converged,
                       has_converged ? candidate.cost.solves : candidate.fit.misfit->chi2());
    };
    return rank(*this) < rank(other);
  }
};

/// Keeps a checkpoint after each step of exact Gauss-Newton, and with --resume starts from it.
/// Other methods and comparisons are repeated from their seed, so theirs only marks the folder.
Continuation continuation_of(Run& run, const Problem& problem, Progress& progress, bool is_alone) {
  const Settings& settings = run.settings();
  Checkpoint checkpoint{fingerprint_of(problem, settings)};
  const std::optional<Checkpoint> earlier =
      settings.resumes ? load_checkpoint(settings.output_directory, problem, checkpoint.fingerprint)
                       : std::nullopt;
  Continuation continuation;
  if (earlier && earlier->state) {
    run.note({fmt::format("Resumed after iteration {}.", earlier->state->iterations)});
    progress.resume(earlier->history, earlier->cost);
    continuation.from = earlier->state;
  } else if (settings.resumes) {
    run.note({"There is no step to resume from, so the run starts from the beginning."});
  }
  if (!on_any_rank(earlier.has_value()) && rank() == 0) {
    save(checkpoint, settings.output_directory);
  }
  if (is_alone && rank() == 0) {
    continuation.keep = [&settings, &progress,
                         fingerprint = checkpoint.fingerprint](const DescentState& state) {
      save({fingerprint, state, progress.cost(), progress.history_csv()},
           settings.output_directory);
    };
  }
  return continuation;
}

}  // namespace

void invert_command(const Settings& settings) {
  const std::vector<ChosenMethod> chosen =
      parse_methods(settings.method, inversion_method_names(), settings);
  Run run(settings);
  Problem problem =
      settings.reference.name == "none" ? survey_problem(run) : reference_problem(run);
  std::vector<InversionMethod> methods;
  methods.reserve(chosen.size());
  for (const ChosenMethod& method : chosen) {
    methods.push_back(set_up(run, problem, method));
  }
  const Smoothness smoothness(problem.domain.parameter_mesh);
  const Mesh mesh = problem.domain.model_mesh();
  const auto conductivity_of = [&](const Fit& fit) -> Vector {
    return problem.map.conductivity(fit.x).head(mesh.n_cells());
  };

  const SolveCounts& counts = problem.forward->counts();
  Progress progress(run, counts, problem.uncounted, methods.size() > 1);
  std::optional<Candidate> best;
  nlohmann::ordered_json all;
  for (const InversionMethod& method : methods) {
    progress.begin(method.label);
    const Continuation continuation = continuation_of(run, problem, progress, methods.size() == 1);
    Candidate candidate{&method, method.run(smoothness, std::ref(progress), continuation),
                        progress.cost()};
    const Status status = candidate.fit.outcome.status;
    all.push_back({{"method", method.label},
                   {"status", name_of(status)},
                   {"chi2", candidate.fit.misfit->chi2()},
                   {"iterations", candidate.fit.iterations},
                   {"pde_solves", candidate.cost.solves},
                   {"factorizations", candidate.cost.factorizations},
                   {"method_seconds", progress.seconds()}});
    if (problem.true_conductivity) {
      all.back()["model_error"] = candidate.model_error.emplace(
          model_error(conductivity_of(candidate.fit), *problem.true_conductivity));
    }
    if (!best || candidate.is_better_than(*best)) {
      best = std::move(candidate);
    }
    if (status == Status::interrupted) {
      break;
    }
  }

  const Fit& fit = best->fit;
  problem.fitted.set_aside(fit.outliers, Flaw::outlier, problem.rows);
  SurveyResult result{problem.survey, problem.rows, problem.geometric_factors,
                      problem.fitted.for_rows(fit.misfit->predicted()), fit.outcome};
  result.iterations = fit.iterations;
  result.cost = best->cost;
  result.model_error = best->model_error;
  result.files["history.csv"] = progress.history_csv();
  nlohmann::ordered_json figures{
      {"method", best->method->label},
      {"method_seconds", all[best->method - methods.data()]["method_seconds"]}};
  if (methods.size() > 1) {
    figures["methods"] = all;
    result.files["convergence.png"] = convergence_png(
        progress.curves(), 0,
        {valid_utf8(std::filesystem::path(problem.survey.file).filename()), "χ²", "PDE solves"});
  }
  const std::size_t solves = counts.solves;
  const Vector conductivity = conductivity_of(fit);
  result.model = {mesh,
                  conductivity,
                  coverage(*best->method->misfit, fit, mesh),
                  problem.survey.electrodes,
                  problem.site,
                  problem.true_conductivity,
                  problem.domain.regions};
  result.coverage_solves = counts.solves - solves;
  finish(run, std::move(result), figures);
}

}  // namespace ohmlens
