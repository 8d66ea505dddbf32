#include <print>

#include "ohmlens/app/commands/commands.h"
#include "ohmlens/app/run/interrupt.h"
#include "ohmlens/base/input_error.h"

namespace ohmlens {

void view_command(const Settings& settings, ViewCommand command, const ViewRequest& request) {
  const std::string contents = view_job(settings, command, request, printing_log(settings.quiet));
  if (request.output.empty()) {
    std::print("{}", contents);
  } else if (!settings.quiet) {
    std::println("Wrote {}.", request.output);
  }
}

void check_command(const Settings& settings, const FeatureRequest& request,
                   const std::string& figure) {
  const FeatureCheck check = check_job(settings, request, figure, printing_log(settings.quiet));
  const bool is_planned = check.with.model.true_conductivity.has_value();
  std::println("With the region held at about {:.0f} ohm m, chi2 goes from {:.3f} to {:.3f}.",
               check.background, check.with.chi2(), check.without.chi2());
  std::println("The squared residuals rise by {:.0f}, where noise explains up to {:.0f}.",
               std::max(check.rise, 0.0), check.limit);
  std::println(
      "{}",
      check.do_readings_object()
          ? (is_planned ? "The survey would see the target."
                        : "The readings object: they demand a feature there.")
          : (is_planned ? "The survey would not see the target."
                        : "The readings do not object: a model without the feature fits as well."));
}

void add_command(const Settings& settings, const std::vector<std::string>& files) {
  if (!settings.directory.empty()) {
    throw InputError("add writes into the result's own folder; copy that to keep it");
  }
  invert_command(with_further_steps(settings, files.at(0), {files.begin() + 1, files.end()}));
}

void campaign_command(const Settings& settings) {
  Settings whole = settings;
  if (whole.directory.empty()) {
    const std::filesystem::path first = settings.data.first();
    whole.directory =
        (is_directory(first) ? canonical(first).filename().string() : "campaign") + "-result";
  }
  const Interrupt interrupt;
  campaign_job(whole, {.should_stop = Interrupt::has_come}, printing_log(settings.quiet));
  if (!settings.quiet) {
    std::println("The table, the map and the results are in {}", whole.directory);
  }
}

}  // namespace ohmlens
