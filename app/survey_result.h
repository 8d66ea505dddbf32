#pragma once

#include "ohmlens/app/model_view.h"
#include "ohmlens/app/run.h"

namespace ohmlens {

/// What `invert` and `simulate` have to show.
struct SurveyResult {
  const Survey& survey;
  const Observations& data;
  const Vector& geometric_factors;  // empty where there are none
  Vector predicted;
  Outcome outcome;
  ModelView model;
  int iterations = 0;
  Tally cost;
  std::size_t coverage_solves = 0;  // after the inversion, and not among its solves
  std::optional<double> model_error;
  std::map<std::string, std::string> files;  // further files, by name
};

/// Writes the result files and prints the closing lines.
void finish(Run& run, SurveyResult result, const nlohmann::ordered_json& further_figures);

}  // namespace ohmlens
