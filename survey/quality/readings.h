#pragma once

#include <memory>

#include "ohmlens/base/remarks.h"
#include "ohmlens/survey/protocol.h"
#include "ohmlens/survey/quality/distinct_readings.h"

namespace ohmlens {

/// A survey, a time step or a frame, screened and ready to be fitted.
struct Readings {
  std::string name;
  std::shared_ptr<const Survey> survey;
  Observations rows;  // one for each of the survey's readings
  DistinctReadings fitted;
  std::shared_ptr<const Protocol> protocol;  // of the fitted readings
  Vector geometric_factors;                  // of the rows; empty where there are none

  /// Marks the rows of some fitted readings.
  void set_aside(const std::vector<Index>& readings, Flaw flaw) {
    fitted.set_aside(readings, flaw, rows);
  }
  /// Takes the readings of the wrong sign into use, for a fit that can judge them.
  void admit_wrong_signs();
  /// Of the rows, for predictions of the fitted readings.
  double chi2(const Vector& predicted) const { return rows.chi2(fitted.for_rows(predicted)); }
};

/// Throws an InputError if none is usable.
Readings screened(Survey survey, Vector factors, const Screening& screening, Remarks& remarks);

struct TimeStep {
  Readings readings;
  /// Its fitted readings x those of the reference, with the sign of each match.
  SparseMatrix matches;
};

struct TimeSeries {
  Readings reference;
  std::vector<TimeStep> steps;
  bool steps_lack_reference_noise = false;  // in their errors
};

/// The first part of the survey is the reference, and each further one a step.
TimeSeries screened_parts(Survey whole, const Vector& factors, Screening screening,
                          Remarks& remarks);

}  // namespace ohmlens
