#include "ohmlens/app/commands/commands.h"
#include "ohmlens/app/run/interrupt.h"
#include "ohmlens/app/run/jobs.h"
#include "ohmlens/base/plug_in.h"
#include "ohmlens/inverse/methods/method_catalogue.h"
#include "ohmlens/output/figures/figure.h"
#include "ohmlens/solver/method_list.h"

namespace ohmlens {
namespace {

Watch watch_for(std::optional<Interrupt>& interrupt) {
  return {[&] { interrupt.emplace(); }, Interrupt::has_come};
}

}  // namespace

void invert_command(const Settings& settings) {
  count_methods(settings.inversion.method);  // a slip in the list shows before any work
  Run run(settings);
  [[maybe_unused]] const std::array loading = load_writers();
  std::optional<Interrupt> interrupt;
  inversion_job(run, watch_for(interrupt));
}

void simulate_command(const Settings& settings) {
  Run run(settings);
  [[maybe_unused]] const std::array loading = load_writers();
  simulation_job(run);
}

void fit_command(const Settings& settings) {
  parse_methods(settings.training.method, method_names());  // a slip shows before any work
  device_of(settings.context.device);
  [[maybe_unused]] const std::future<void> loading = start_loading(CairoPlugIn::name);
  Run run(settings);
  std::optional<Interrupt> interrupt;
  training_job(run, watch_for(interrupt));
}

}  // namespace ohmlens
