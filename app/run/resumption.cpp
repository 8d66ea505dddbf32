#include "ohmlens/app/run/resumption.h"

#include <nlohmann/json.hpp>

#include <fstream>
#include <ranges>
#include <set>
#include <sstream>

#include "ohmlens/app/parameters/parameter_file.h"
#include "ohmlens/app/run/inputs.h"
#include "ohmlens/base/input_error.h"

namespace ohmlens {
namespace {

std::string without_blanks(Settings settings) {
  std::string text = format_parameters(settings.list());
  std::erase(text, ' ');
  return text;
}

std::string departures_of(const Settings& settings) {
  const std::string defaults = without_blanks({});
  std::string departures;
  std::istringstream lines(without_blanks(settings));
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("set") && !defaults.contains(line + '\n')) {
      departures += line;
    }
  }
  return departures;
}

/// The settings that decide the steps and that the problem's numbers do not show. Only what departs
/// from the defaults counts, so that new parameters leave old checkpoints valid. The order and the
/// spelling of these lines are part of the checkpoint's format.
std::string decisive_lines(const Settings& settings) {
  Settings decisive;
  decisive.context.seed = settings.context.seed;
  decisive.problem.tank = settings.problem.tank;
  decisive.problem.reference_case = settings.problem.reference_case;
  decisive.problem.prior = settings.problem.prior;
  if (decisive.problem.prior.kind <= PriorKind::smooth) {  // these share the smooth fit
    decisive.problem.prior.kind = PriorOptions().kind;
  }
  decisive.inversion.method = settings.inversion.method;
  decisive.inversion.method.stopping.max_iterations = FitStopping().max_iterations;

  return departures_of(decisive);
}

/// Those of the time steps.
std::string further_lines(const Settings& settings) {
  Settings decisive;
  decisive.problem.series = settings.problem.series;
  return departures_of(decisive);
}

/// Those that decide only what is made of a finished fit.
std::string closing_lines(const Settings& settings) {
  Settings closing;
  closing.output = settings.output;
  closing.output.overwrite = false;
  closing.problem.prior.kind = settings.problem.prior.kind;
  closing.inversion = settings.inversion;
  closing.inversion.method = {};
  return departures_of(closing);
}

bool holds_finished_result(const std::filesystem::path& folder) {
  const auto summary = nlohmann::json::parse(std::ifstream(folder / summary_file), nullptr, false);
  const auto status = [&](const char* path) {
    return summary.is_object() ? summary.value(nlohmann::json::json_pointer(path), nlohmann::json())
                               : nullptr;
  };
  return (status("/status") == "converged" || status("/status") == "stalled") &&
         status("/ip/status") != "interrupted";
}

void require_same_request(Settings settings) {
  const std::filesystem::path folder = settings.directory;
  Settings earlier;
  read_parameter_file(folder / "parameters.prm", earlier.list(folder));
  std::set known(std::from_range,
                 recorded_inputs(folder) | std::views::transform(&InputFile::sha256));
  if (known.empty()) {  // version 0.1.0 recorded only their paths
    known.insert_range(input_paths(earlier) |
                       std::views::transform([](auto* path) { return sha256_of(*path); }));
  }
  const bool has_same_inputs = std::ranges::all_of(
      input_paths(settings),
      [&](const std::string* path) { return known.contains(sha256_of(*path)); });
  if (!has_same_inputs || closing_lines(earlier) != closing_lines(settings)) {
    throw InputError(folder,
                     std::format("holds a finished result of other {}; choose another folder "
                                 "with -o, or replace it with --overwrite",
                                 has_same_inputs ? "settings" : "data"));
  }
}

}  // namespace

CheckpointFile checkpoint_of(const Problem& problem, const Settings& settings) {
  return {settings.directory, {problem, decisive_lines(settings), further_lines(settings)}};
}

std::optional<Resumption> resumption_of(const CheckpointFile& file, const Settings& settings,
                                        Remarks& remarks) {
  Resumption resumption{.keep = std::bind_front(&CheckpointFile::keep, file),
                        .keep_step = std::bind_front(&CheckpointFile::keep_step, file)};
  if (!settings.resumes) {
    return resumption;
  }
  if (std::optional found = file.load(!settings.adds_steps)) {
    if (found->is_of_the_result && !settings.output.overwrite &&
        holds_finished_result(settings.directory)) {
      require_same_request(settings);
      return std::nullopt;
    }
    resumption.from = std::move(found->checkpoint);
  }
  if (!resumption.from || (!resumption.from->state && resumption.from->steps.empty())) {
    remarks.note(settings.adds_steps
                     ? "The result keeps no fits for this mesh, so all dates are fitted once more."
                     : "There is no step to resume from, so the run starts from the beginning.");
  }
  return resumption;
}

}  // namespace ohmlens
