#pragma once

#include "ohmlens/app/settings.h"
#include "ohmlens/survey/load.h"
#include "ohmlens/survey/observations.h"

namespace ohmlens {

/// The files of Data/File with their side tables.
Survey load_survey(const Settings& settings);

/// Unless the Geometry section rules out a profile.
void idealize_side_poles(Survey& survey, const Settings& settings);

/// As the Geometry section says.
Site settle_site(Survey& survey, const Settings& settings);

/// Data/Exclude electrodes, as in "3, 17-20", counted from 0.
std::vector<int> parse_electrodes(const std::string& text, std::size_t count);

/// The error and the filters of the Data section.
Screening screening_of(const Settings& settings, const Survey& survey);

}  // namespace ohmlens
