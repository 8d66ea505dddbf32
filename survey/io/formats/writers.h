#pragma once

#include <map>

#include "ohmlens/survey/survey.h"

namespace ohmlens {

/// What is added to a survey's file name for the side tables that are read along with it.
inline constexpr auto electrodes_suffix = ".electrodes.csv";
inline constexpr auto topography_suffix = ".topography.csv";

/// A survey in another format.
struct WrittenSurvey {
  /// The main text under "", and side tables under their suffixes.
  std::map<std::string, std::string> texts;
  std::vector<std::string> losses;  // what the format cannot hold
  std::vector<std::string> notes;
};

/// unified, res2dinv, r2, ubc, e4d and csv.
const std::vector<std::string>& writable_formats();

/// Throws an InputError if the format cannot hold the layout.
WrittenSurvey write_survey(const Survey& survey, const std::string& format);

/// The columns are a, b, m, n and those that the survey has.
std::string format_unified(const Survey& survey);

}  // namespace ohmlens
