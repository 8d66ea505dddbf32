#pragma once

#include "ohmlens/app/figure.h"
#include "ohmlens/app/report.h"
#include "ohmlens/app/survey_result.h"

namespace ohmlens {

/// What a result shows, each with the task that draws it into a format.
std::vector<std::pair<Picture, std::function<std::string(Figure::Format)>>> pictures_of(
    const SurveyResult& result, const Settings& settings, const std::string& name);

}  // namespace ohmlens
