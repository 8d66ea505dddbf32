#pragma once

#include "ohmlens/app/input/input_files.h"
#include "ohmlens/output/save.h"
#include "ohmlens/survey/io/read_options.h"
#include "ohmlens/survey/io/recording_file.h"
#include "ohmlens/survey/plan.h"

namespace ohmlens {

enum class Command { invert, simulate, fit };

/// Readings in memory, in place of Data/File and Data/Reference.
struct GivenData {
  std::vector<std::shared_ptr<const Survey>> surveys;
  bool starts_with_reference = false;
  std::shared_ptr<const Matrix> voltages;  // of a tank
  std::shared_ptr<const Matrix> reference_voltages;
};

/// The options of all parts, as a parameter file holds them.
struct Settings {
  Command command = Command::invert;
  Context context;
  DataFiles data;
  GivenData given;
  ReadOptions reading;
  Plan plan;
  RecordingOptions patterns;
  ProblemOptions problem;
  ModelFiles model_files;
  InversionOptions inversion;
  TrainingOptions training;
  OutputOptions output;
  std::string directory;
  bool resumes = false;
  bool adds_steps = false;  // to the series in the folder, whose fits serve if they can
  bool quiet = false;
  std::vector<std::pair<Level, std::string>> remarks;  // on the settings themselves

  bool has_reference() const { return !data.reference.empty() || given.starts_with_reference; }

  /// The list points into the settings. Paths that it is given are relative to `folder`.
  OptionList list(const std::filesystem::path& folder = {});
};

}  // namespace ohmlens
