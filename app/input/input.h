#pragma once

#include "ohmlens/app/parameters/settings.h"

namespace ohmlens {

// From the files that the settings name to what study/ takes.

/// Whether the settings or the first file call for the complete electrode model.
bool is_tank(const Settings& settings);

/// With the user's mesh and exclusions, and a tank's outline and electrodes.
ProblemOptions with_geometry_files(const Settings& settings);

/// The files of Data/File with their side tables, after any reference; or the plan.
Survey survey_of(const Settings& settings, const std::string& reference = "");

/// The same with a line on its size.
Survey announced_survey(const Settings& settings, const Remarks& remarks,
                        const std::string& reference = "");

/// One file's voltages with the patterns of the settings, or without a file those alone. A survey
/// in an ERT format brings its own patterns. `variable` names the voltages in a MAT file.
Recording recording_in(const std::string& file, const std::string& variable,
                       const Settings& settings, const ProblemOptions& options);

/// Of the survey, or of the reference and each step; empty unless all are known.
std::vector<Date> dates_of(const Settings& settings, Remarks& remarks);

/// Of a survey, a tank or a reference case.
Problem problem_of(const Settings& settings, const Context& context, Remarks& remarks);

}  // namespace ohmlens
