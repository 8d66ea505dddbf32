#pragma once

#include "ohmlens/app/solution.h"
#include "ohmlens/app/survey_result.h"

namespace ohmlens {

/// Inverts the time steps of a problem for their changes since its reference, which `baseline`
/// fits. The problem then holds the last step, whose solution is returned. Each step's unknowns go
/// to `models`, its tables to `files`, and its fit to the solution's figures.
Solution solve_series(Run& run, Problem& problem, Solution baseline, Progress& progress,
                      std::vector<Vector>& models, std::map<std::string, std::string>& files);

}  // namespace ohmlens
