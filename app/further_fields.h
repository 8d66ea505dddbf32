#pragma once

#include "ohmlens/app/solution.h"
#include "ohmlens/app/survey_result.h"

namespace ohmlens {

// What follows the fit of the resistivity. Each adds fields to the result's model, and its figures.

/// The chargeability or phase, if the survey has them.
void add_polarization(Run& run, const Problem& problem, Solution& solution, SurveyResult& result);

/// What the Appraisal section asks for.
void add_appraisal(Run& run, const Problem& problem, Solution& solution, SurveyResult& result);

}  // namespace ohmlens
