#include "ohmlens/app/run.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <array>

#include "ohmlens/app/parameter_file.h"
#include "ohmlens/app/tables.h"
#include "ohmlens/base/parallel.h"

namespace ohmlens {
namespace {

const char* name_of(Status status) {
  constexpr std::array names{"converged", "stalled", "budget", "interrupted"};
  return names.at(static_cast<std::size_t>(status));
}

/// Bytes that are not UTF-8, as in a Latin-1 file name, become U+FFFD.
std::string valid_utf8(const std::string& text) {
  using nlohmann::json;
  return json::parse(json(text).dump(-1, ' ', false, json::error_handler_t::replace));
}

/// The settings that repeat the run from anywhere, without endangering its result.
Settings for_repetition(Settings settings) {
  if (!settings.data_file.empty()) {
    settings.data_file = std::filesystem::absolute(settings.data_file).string();
  }
  settings.output_directory.clear();
  settings.overwrite = false;
  return settings;
}

}  // namespace

Run::Run(const Settings& settings)
    : settings_(settings), folder_(settings.output_directory, settings.overwrite) {}

double Run::seconds() const {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
}

void Run::say(const std::string& line) const {
  if (!settings_.quiet) {
    fmt::print(stderr, "{}\n", line);
  }
}

void Run::note(const std::vector<std::string>& notes) {
  for (const std::string& note : notes) {
    say(note);
    notes_.push_back(valid_utf8(note));
  }
}

nlohmann::ordered_json Run::summary_of(const Result& result) const {
  nlohmann::ordered_json summary{{"command", settings_.command},
                                 {"status", name_of(result.outcome.status)},
                                 {"reason", result.outcome.reason},
                                 {"chi2", result.data.chi2(result.predicted)},
                                 {"iterations", result.iterations},
                                 {"pde_solves", result.pde_solves},
                                 {"factorizations", result.factorizations},
                                 {"coverage_solves", result.coverage_solves},
                                 {"wall_seconds", seconds()},
                                 {"readings", result.predicted.size()},
                                 {"readings_used", result.data.n_used()},
                                 {"parameters", result.model.mesh.n_cells()},
                                 {"seed", settings_.seed},
                                 {"version", OHMLENS_VERSION}};
  if (result.model_error) {
    summary["model_error"] = *result.model_error;
  }
  summary["notes"] = notes_;
  return summary;
}

void Run::finish(Result result) {
  for (const std::string& note : set_aside_notes(result.data, result.survey)) {
    fmt::print(stderr, "Warning: {}\n", note);
    notes_.push_back(note);
  }
  const double chi2 = result.data.chi2(result.predicted);
  const std::string name = valid_utf8(std::filesystem::path(result.survey.file).filename());
  const bool is_inversion = settings_.command == "invert";
  const std::string title =
      is_inversion ? fmt::format("{}:  χ² = {:.2f}, {}", name, chi2, name_of(result.outcome.status))
                   : fmt::format("{}:  the simulated model", name);
  auto& files = result.files;
  std::string picture;
  parallel_for(2, [&](Index task) {
    if (task == 0) {
      picture = model_png(result.model, title);
      return;
    }
    files["model.vtu"] = model_vtu(result.model);
    files["model.csv"] = model_csv(result.model);
    files["predicted.csv"] = predicted_csv(result.survey, result.data, result.predicted);
    if (result.geometric_factors.size() > 0) {
      files["apparent.csv"] =
          apparent_csv(result.survey, result.data, result.predicted, result.geometric_factors);
    }
    files["parameters.prm"] = format_parameters(for_repetition(settings_));
  });
  files["model.png"] = picture;
  files["summary.json"] = summary_of(result).dump(2) + "\n";
  folder_.write(files);

  if (result.outcome.status != Status::converged) {
    fmt::print(stderr, "Warning: The target was not reached: {}.\n", result.outcome.reason);
  }
  if (!settings_.quiet) {
    if (is_inversion) {
      fmt::print("Status {}: chi2 {:.3f} after {} iterations", name_of(result.outcome.status), chi2,
                 result.iterations);
    } else {
      fmt::print("Simulated {} readings", result.predicted.size());
    }
    if (result.model_error) {
      fmt::print(", model error {:.3f}", *result.model_error);
    }
    fmt::print(".\n{} PDE solves and {} factorizations in {:.2f} s. Results are in {}\n",
               result.pde_solves, result.factorizations, seconds(), folder_.path().string());
  }
}

}  // namespace ohmlens
