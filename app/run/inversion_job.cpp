#include <format>
#include <ranges>

#include "ohmlens/app/input/input.h"
#include "ohmlens/app/run/jobs.h"
#include "ohmlens/app/run/progress.h"
#include "ohmlens/app/run/resumption.h"
#include "ohmlens/output/files/model_grid.h"

namespace ohmlens {
namespace {

std::string verdict_of(const Inversion& result) {
  std::string text = std::format("Verdict: {}.", name_of(result.verdict.grade));
  for (const std::string& reason : result.verdict.reasons) {
    text += " " + reason;
  }
  return text;
}

void describe_fit(const Inversion& result, const Remarks& remarks) {
  remarks.say(std::format("Misfit: {:.3g}% in the median, {:.3g}% as an RMS.",
                          result.median_misfit_percent(), result.rms_percent()));
  if (const std::optional<FewLayers>& few = result.few_layers) {
    remarks.say(
        std::format("Layers, with chi2 {:.2f}, and the range of equivalent ones:", few->chi2));
    for (const auto& [i, conductivity] : std::views::enumerate(few->best.conductivities)) {
      remarks.say(
          std::format("  {:.4g} ohm m ({:.4g} to {:.4g}) {}", 1 / conductivity,
                      1 / few->highest.conductivities[i], 1 / few->lowest.conductivities[i],
                      i == few->best.depths.size()
                          ? "from there on"
                          : std::format("down to {:.3g} m ({:.3g} to {:.3g})", few->best.depths[i],
                                        few->lowest.depths[i], few->highest.depths[i])));
    }
  }
}

/// Each takes milliseconds, so they have no checkpoint.
void add_further_sites(Inversion& first, Settings settings, Run& run) {
  for (const std::string& site : first.survey->sites | std::views::drop(1)) {
    settings.reading.site = site;
    Context context = run.context();
    context.log = [&](Level level, const std::string& line) {
      if (level != Level::progress) {
        run.remarks().as_log()(level, std::format("{}: {}", site, line));
      }
    };
    Remarks remarks(context.log);
    const Inversion& result = first.further_sites.emplace_back(
        invert(problem_of(settings, context, remarks), settings.inversion, context));
    describe_fit(result, run.remarks());
    run.remarks().say(site + ": " + verdict_of(result));
  }
}

}  // namespace

std::optional<Inversion> inversion_job(Run& run, const Watch& watch) {
  const Settings& settings = run.settings();
  Context context = run.context();
  const Problem problem = problem_of(settings, context, run.remarks());
  if (settings.output.grid_step > 0) {
    check_grid(problem.model(problem.reference_conductivity()), settings.output.grid_step);
  }
  const std::vector<Date> dates =
      is_tank(settings) ? std::vector<Date>() : dates_of(settings, run.remarks());
  std::optional<CheckpointFile> checkpoint;
  std::optional<Resumption> resumption = Resumption();
  if (!settings.directory.empty()) {
    resumption = resumption_of(checkpoint.emplace(checkpoint_of(problem, settings)), settings,
                               run.remarks());
  }
  if (!resumption) {
    run.sign_off("The run had finished, so nothing is replaced. Checked");
    return std::nullopt;
  }

  watch.begin();
  InversionProgress progress(run.remarks(), settings.inversion.method.stopping);
  context.should_stop = watch.should_stop;
  context.observer = [&](const Attempt& attempt) {
    progress(attempt);
    watch.observer(attempt);
  };
  Inversion result = invert(problem, settings.inversion, context, *resumption);
  result.dates = dates;
  describe_fit(result, run.remarks());
  add_further_sites(result, settings, run);

  const double error = result.model_error.value_or(missing);
  run.finish(result,
             std::format("Status {}: chi2 {:.3f} after {} iterations{}.\n{}\n{}",
                         name_of(result.outcome.status), result.chi2(), result.iterations,
                         std::isnan(error) ? "" : std::format(", model error {:.3f}", error),
                         verdict_of(result), describe(result.cost)),
             result.outcome, [&] { return checkpoint.value().text(); });
  return result;
}

}  // namespace ohmlens
