#pragma once

#include <future>

#include "ohmlens/app/parameters/settings.h"
#include "ohmlens/base/stopwatch.h"

namespace ohmlens {

/// For the closing lines.
inline std::string describe(const Tally& cost) {
  return std::to_string(cost.solves) + " PDE solves and " + std::to_string(cost.factorizations) +
         " factorizations";
}

/// Prints to the standard error; only warnings if `is_quiet`.
Log printing_log(bool is_quiet);

/// Starts to load the libraries that write a model and its pictures.
std::array<std::future<void>, 3> load_writers();

/// One run of a command, from the check of its output folder to its result files. Without a folder
/// in the settings it writes nothing.
class Run {
 public:
  /// Without a `log`, it prints.
  explicit Run(Settings settings, Log log = {});
  Run(const Run&) = delete;
  Run& operator=(const Run&) = delete;

  double seconds() const { return clock_.seconds(); }
  const Settings& settings() const { return settings_; }
  /// They go to the log, and the notes to the summary too.
  Remarks& remarks() { return remarks_; }
  /// Whose log is those remarks.
  Context context();

  /// Gives the result its notes and its time, and writes it. `report` is then printed, with the
  /// time and the folder.
  template <class AnyResult>
  void finish(AnyResult& result, const std::string& report, const Outcome& outcome = {},
              const std::function<std::string()>& checkpoint = nullptr) {
    result.notes = remarks_.kept();
    result.seconds = seconds();
    write(result, checkpoint);
    sign_off(report, outcome);
  }
  /// With parameters.prm, and any `checkpoint` that goes with it.
  template <class AnyResult>
  void write(const AnyResult& result,
             const std::function<std::string()>& checkpoint = nullptr) const {
    if (!folder_) {
      return;
    }
    OutputOptions options = output_options();
    if constexpr (std::derived_from<AnyResult, Result>) {
      add_inputs(options, result.survey->sources);
    }
    folder_->write([&](const FileSink& sink) {
      make_files(result, options, sink);
      if (checkpoint) {
        sink(checkpoint_file, checkpoint());
      }
    });
  }
  /// Prints the closing lines.
  void sign_off(const std::string& report, const Outcome& outcome = {}) const;

 private:
  void print(Level level, const std::string& line) const;
  OutputOptions output_options() const;
  void add_inputs(OutputOptions& options, std::vector<std::string> files) const;

  Settings settings_;
  Log log_;
  std::optional<ResultFolder> folder_;  // on the first rank
  std::shared_future<std::vector<InputFile>> inputs_;
  Remarks remarks_;
  Stopwatch clock_;
};

}  // namespace ohmlens
