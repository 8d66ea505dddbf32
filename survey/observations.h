#pragma once

#include <string>

#include "ohmlens/survey/survey.h"

namespace ohmlens {

/// Why a reading is set aside.
enum class Flaw { none, not_measurable, marked_invalid, no_value, wrong_sign, outlier };

std::string describe(Flaw flaw);

/// What is to be fitted: one entry for each reading of a survey.
struct Observations {
  Vector values;  // ohm
  Vector errors;  // standard deviations, ohm
  std::vector<Flaw> flaws;
  std::vector<std::string> notes;  // what was assumed

  bool used(Index reading) const { return flaws[reading] == Flaw::none; }
  Index n_used() const;
  /// The mean of ((predicted - observed) / error)^2 over the readings used.
  double chi2(const Vector& predicted) const;
};

/// For each flaw that occurs: how many readings have it, and where the first is.
std::vector<std::string> set_aside_notes(const Observations& data, const Survey& survey);

/// The resistances and errors of a surface survey with the given geometric factors. A positive
/// `relative_error` replaces the file's errors; with neither, the error is 3%, plus 100 microvolts
/// where the current is known.
Observations observations_of(const Survey& survey, const Vector& factors,
                             double relative_error = 0);

}  // namespace ohmlens
