#pragma once

#include "ohmlens/study/problem_options.h"
#include "ohmlens/survey/tanks/recording.h"

namespace ohmlens {

/// What a file holds and what is suspect in it, found without solving a PDE.
struct Inspection {
  std::string format;
  Index n_electrodes;
  Index n_readings;
  std::optional<Index> n_frames;  // of a tank
  std::optional<Index> n_used;    // none if the readings cannot be screened
  /// Those of r, rhoa, chargeability, phase and voltage that the file gives or implies.
  std::vector<std::pair<std::string, double>> first_reading;
  std::optional<std::string> polarization_unit;
  std::vector<std::string> notes;
  std::vector<ColumnUse> columns;
  std::vector<double> frequencies;  // Hz
  std::vector<double> window_ends;  // of the first decay, in s
  std::vector<std::string> sites;
};

Inspection inspect(Survey survey, const ProblemOptions& options = {});
Inspection inspect(const Recording& recording, const ProblemOptions& options = {});

}  // namespace ohmlens
