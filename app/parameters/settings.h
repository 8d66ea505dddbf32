#pragma once

#include "ohmlens/app/input/input_files.h"
#include "ohmlens/output/save.h"
#include "ohmlens/survey/io/read_options.h"
#include "ohmlens/survey/io/recording_file.h"
#include "ohmlens/survey/plan.h"

namespace ohmlens {

enum class Command { invert, simulate, fit };

/// The options of all parts, as a parameter file holds them.
struct Settings {
  Command command = Command::invert;
  Context context;
  DataFiles data;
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
  bool quiet = false;
  std::vector<std::pair<Level, std::string>> remarks;  // on the settings themselves

  /// The list points into the settings. Paths that it is given are relative to `folder`.
  OptionList list(const std::filesystem::path& folder = {});
};

}  // namespace ohmlens
