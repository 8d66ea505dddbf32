#include <format>

#include "ohmlens/app/commands/commands.h"
#include "ohmlens/app/input/input.h"
#include "ohmlens/app/run/interrupt.h"
#include "ohmlens/app/run/progress.h"
#include "ohmlens/app/run/resumption.h"
#include "ohmlens/app/run/run.h"
#include "ohmlens/forward/elements/finite_elements.h"
#include "ohmlens/inverse/methods/method_catalogue.h"
#include "ohmlens/output/files/model_grid.h"

namespace ohmlens {

void invert_command(const Settings& settings) {
  count_methods(settings.inversion.method);  // a slip in the list shows before any work
  Run run(settings);
  [[maybe_unused]] const std::future<void> loading = load_finite_elements();
  Context context = run.context();
  const Problem problem = problem_of(settings, context, run.remarks());
  if (settings.output.grid_step > 0) {
    check_grid(problem.model(problem.reference_conductivity()), settings.output.grid_step);
  }

  const Interrupt interrupt;
  context.should_stop = Interrupt::has_come;
  context.observer = InversionProgress(run.remarks(), settings.inversion.method.stopping);
  Inversion result =
      invert(problem, settings.inversion, context, resumption_of(problem, settings, run.remarks()));

  run.remarks().say(std::format("Misfit: {:.3g}% in the median, {:.3g}% as an RMS.",
                                result.median_misfit_percent(), result.rms_percent()));
  std::string verdict = std::format("Verdict: {}.", name_of(result.verdict.grade));
  for (const std::string& reason : result.verdict.reasons) {
    verdict += " " + reason;
  }
  const double error = result.model_error.value_or(missing);
  run.finish(result,
             std::format("Status {}: chi2 {:.3f} after {} iterations{}.\n{}\n{}",
                         name_of(result.outcome.status), result.chi2(), result.iterations,
                         std::isnan(error) ? "" : std::format(", model error {:.3f}", error),
                         verdict, describe(result.cost)),
             result.outcome);
}

}  // namespace ohmlens
