#pragma once

#include "ohmlens/app/resources.h"
#include "ohmlens/survey/distinct_readings.h"

namespace ohmlens {

/// Everything that an inversion starts from.
struct Problem {
  Survey survey;
  Observations rows;  // one for each of the survey's readings
  DistinctReadings fitted;
  Protocol protocol;  // of the fitted readings
  std::optional<Site> site;
  Domain domain;
  std::unique_ptr<ForwardModel> forward;
  Vector geometric_factors;  // of a site
  ParameterMap map;
  DataScale scale = DataScale::logarithmic;
  Vector start;
  std::optional<Vector> true_conductivity;  // of the model's cells
  Tally uncounted;                          // spent on making synthetic data
};

/// The survey of Data/File. One without values gets them from the true model.
Problem survey_problem(Run& run);

/// The generated survey of Reference case/Name.
Problem reference_problem(Run& run);

/// Reads Data/File and notes its size.
Survey read_survey(Run& run);

}  // namespace ohmlens
