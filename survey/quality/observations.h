#pragma once

#include <optional>
#include <string>

#include "ohmlens/survey/quality/screening.h"
#include "ohmlens/survey/survey.h"

namespace ohmlens {

/// Why a reading is set aside.
enum class Flaw : char {
  none,
  not_measurable,
  marked_invalid,
  no_value,
  overflow,
  excluded_electrode,
  excluded_reading,
  large_factor,
  large_error,
  wrong_sign,
  contradicted,
  driven_electrode,
  no_reference,
  outlier
};

/// Where the errors are only assumed, a fit estimates them, and these bound the estimates.
struct LeastErrors {
  Vector values;  // ohm; empty where the errors are to be believed
  bool fixes_absolute_part = false;
};

/// What is to be fitted: one entry for each reading of a survey.
struct Observations {
  Vector values;  // ohm
  Vector errors;  // standard deviations, ohm
  std::vector<Flaw> flaws;
  std::vector<std::string> notes;  // what was assumed
  /// Where an entry is the mean of several rows: how many, and their variance about it. Else empty.
  Vector counts;
  Vector variances;
  LeastErrors least_errors;

  bool used(Index reading) const { return flaws[reading] == Flaw::none; }
  Index n_used() const;
  /// The mean of ((predicted - observed) / error)^2 over the readings used.
  double chi2(const Vector& predicted) const;
};

/// The resistances, errors and flaws of a survey's readings. `factors` are their geometric factors:
/// NaN for a reading that is not measurable, and infinite where nothing is known of its sign.
Observations observations_of(const Survey& survey, const Vector& factors,
                             const Screening& screening = {});

}  // namespace ohmlens
