#pragma once

#include <optional>

#include "ohmlens/survey/io/formats/writers.h"  // for the suffixes of the side tables
#include "ohmlens/survey/io/read_options.h"
#include "ohmlens/survey/survey.h"

namespace ohmlens {

/// Where a survey comes from. The paths of side tables may be empty.
struct SurveySource {
  std::vector<std::string> files;
  std::string electrodes;
  std::string topography;
  std::optional<bool> follows_tape;  // whether the tables' distances are along the ground
  bool are_time_steps = false;
  std::vector<Survey> given;  // in memory; they follow the files
  ReadOptions reading;
};

/// Reads the files in whatever formats they have, merges them and applies the side tables.
Survey load_survey(SurveySource source);
Survey load_survey(const std::string& file);

}  // namespace ohmlens
