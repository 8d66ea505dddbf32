#include <format>

#include "ohmlens/app/run/jobs.h"
#include "ohmlens/app/run/progress.h"
#include "ohmlens/learning/libsvm.h"

namespace ohmlens {

Training training_job(Run& run, const Watch& watch, std::optional<NamedDataset> data) {
  const Settings& settings = run.settings();
  if (!data && !settings.data.files.empty()) {
    data.emplace(settings.data.first(), read_libsvm(settings.data.first()));
  }
  const double reading_seconds = run.seconds();

  watch.begin();
  Context context = run.context();
  context.should_stop = watch.should_stop;
  TrainingProgress progress(run.remarks());
  Training result = train(std::move(data), settings.training, settings.inversion.method.optimizer,
                          context, std::ref(progress));
  progress.flush();
  result.load_seconds += reading_seconds;

  std::string report;
  for (const OptimizerRun& each : result.runs) {
    report += std::format("{}: {}, objective {:.12g} after {} iterations and {:.0f} passes.\n",
                          each.method, name_of(each.outcome.status), each.last().value,
                          each.last().index, each.last().work);
  }
  run.finish(result, report + "Done", result.outcome);
  return result;
}

}  // namespace ohmlens
