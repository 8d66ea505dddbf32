#include "ohmlens/app/run/run.h"

#include <cmath>
#include <cstdio>
#include <ranges>
#include <set>

#include "ohmlens/app/parameters/parameter_file.h"
#include "ohmlens/app/run/inputs.h"
#include "ohmlens/base/limits.h"
#include "ohmlens/base/plug_in.h"
#include "ohmlens/output/figures/contours.h"
#include "ohmlens/output/files/vtu.h"

namespace ohmlens {
namespace {

/// The parameters that repeat the run from its folder, without endangering its result.
std::string for_repetition(Settings settings) {
  for (std::string* path : input_paths(settings)) {
    *path = path_from(settings.directory, *path);
  }
  settings.directory.clear();
  settings.output.overwrite = settings.resumes = false;
  return format_parameters(settings.list());
}

/// A log that is closed or full must not end the run.
void print_if_possible(std::FILE* stream, const std::string& line) {
  std::fputs((line + '\n').c_str(), stream);
  std::fflush(stream);
  std::clearerr(stream);
}

}  // namespace

Log printing_log(bool is_quiet) {
  return [is_quiet](Level level, const std::string& line) {
    if (level == Level::warning || !is_quiet) {
      print_if_possible(stderr, level == Level::warning ? "Warning: " + line : line);
    }
  };
}

std::array<std::future<void>, 3> load_writers() {
  return {start_loading(CairoPlugIn::name), start_loading(VtkPlugIn::name),
          start_loading(ContoursPlugIn::name)};
}

Run::Run(Settings settings, Log log)
    : settings_(std::move(settings)),
      log_(std::move(log)),
      remarks_(std::bind_front(&Run::print, this)) {
  if (settings_.context.ranks.rank() == 0 && !settings_.directory.empty()) {
    const std::vector files(
        std::from_range,
        input_paths(settings_) | std::views::transform([](auto* path) { return *path; }));
    folder_.emplace(settings_.directory, settings_.output.overwrite, settings_.resumes, files);
    // A further thread may not fit under a limit.
    inputs_ = std::async(std::isinf(address_limit()) ? std::launch::async : std::launch::deferred,
                         described_inputs, files, settings_.directory);
  }
  settings_.context.ranks.any(true);  // no rank looks into the folder before it is in order
  for (const Log remark = remarks_.as_log(); const auto& [level, line] : settings_.remarks) {
    remark(level, line);
  }
}

Context Run::context() {
  Context context = settings_.context;
  context.log = remarks_.as_log();
  return context;
}

void Run::print(Level level, const std::string& line) const {
  if (settings_.context.ranks.rank() > 0 || (level != Level::warning && settings_.quiet)) {
    return;
  }
  (log_ ? log_ : printing_log(false))(level, line);
}

OutputOptions Run::output_options() const {
  OutputOptions options = settings_.output;
  options.n_pieces = settings_.context.ranks.size();
  options.voltage_unit = settings_.patterns.voltage_unit;
  options.further_files["parameters.prm"] = for_repetition(settings_);
  options.inputs = inputs_.get();
  return options;
}

void Run::add_inputs(OutputOptions& options, std::vector<std::string> files) const {
  const std::set known(std::from_range,
                       options.inputs | std::views::transform(&InputFile::absolute_path));
  std::erase_if(files, [&](const std::string& file) {
    return known.contains(std::filesystem::absolute(file));
  });
  options.inputs.append_range(described_inputs(files, settings_.directory));
}

void Run::sign_off(const std::string& report, const Outcome& outcome) const {
  if (outcome.status != Status::converged) {
    print(Level::warning, "The target was not reached: " + outcome.reason + ".");
  }
  const std::string text = std::format("{} in {:.2f} s.{}", report, seconds(),
                                       folder_ ? " Results are in " + settings_.directory : "");
  if (log_) {
    print(Level::progress, text);
  } else if (folder_ && !settings_.quiet) {
    print_if_possible(stdout, text);
  }
}

}  // namespace ohmlens
