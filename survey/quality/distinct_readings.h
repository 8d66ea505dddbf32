#pragma once

#include "ohmlens/survey/quality/observations.h"

namespace ohmlens {

/// A survey with each group of repeats and reciprocals merged into one reading. Its chi2 equals
/// that of the rows, since it keeps their weights and their variance.
class DistinctReadings {
 public:
  DistinctReadings() = default;
  /// Every row by itself, and no survey.
  explicit DistinctReadings(const Observations& of_rows);
  DistinctReadings(const Survey& rows, const Observations& of_rows);

  /// Each row's own signed share of values for the distinct readings.
  Vector for_rows(const Vector& values) const;
  /// The reverse, for values in which the rows of a reading agree.
  Vector from_rows(const Vector& values) const;
  std::vector<Index> rows_of(const std::vector<Index>& readings) const;
  /// Marks the rows in use of these distinct readings.
  void set_aside(const std::vector<Index>& readings, Flaw flaw, Observations& of_rows) const;
  /// Changes the errors of the rows in use by the factor that these change their readings'.
  void adopt_errors(const Vector& errors, Observations& of_rows);

  Survey survey;
  Observations data;

 private:
  std::vector<int> reading_of_row_;
  Vector signs_;
};

}  // namespace ohmlens
