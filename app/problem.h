#pragma once

#include "ohmlens/app/resources.h"
#include "ohmlens/inverse/roughness.h"
#include "ohmlens/survey/distinct_readings.h"

namespace ohmlens {

struct Problem;

/// The time steps after a reference.
struct Series {
  std::vector<std::string> names;
  /// Replaces a problem's readings by those of one step. Returns the step's distinct readings x the
  /// reference's, with the sign of each match.
  std::function<SparseMatrix(Index, Problem&)> load;
};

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
  Roughness roughness;
  Roughness of_changes;  // the same without the logs, for time steps
  Roughness structure;   // and without the fixed values, for IP
  Vector first_guess;    // if it is not the start
  Series series;         // if there are steps, the readings above are at first the reference's
  // Of a tank, whose start is the uniform body that fits best.
  std::vector<Protocol::Pair> pairs;  // of the patterns as the file numbers them
  Vector uniform_readings;
  double uniform_misfit = missing;
};

/// The survey of Data/File. One without values gets them from the true model.
Problem survey_problem(Run& run);

/// The voltages of Data/File on the complete electrodes of the Tank section.
Problem tank_problem(Run& run);

/// The generated survey of Reference case/Name.
Problem reference_problem(Run& run);

/// Reads Data/File and notes its size.
Survey read_survey(Run& run);

}  // namespace ohmlens
