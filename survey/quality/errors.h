#pragma once

#include <optional>

#include "ohmlens/survey/quality/observations.h"
#include "ohmlens/survey/quality/repeats.h"

namespace ohmlens {

/// The standard deviation of normal errors over the median of their sizes.
inline constexpr double deviation_over_median = 1.4826;

/// An IP value's default error is a share of its size, plus one of the median size.
inline constexpr double default_polarization_error = 0.05;
inline constexpr double default_polarization_floor = 0.1;

/// In ohms; 0 if the file states none.
double stated_error(const Reading& reading, double resistance);

/// 3%, plus 100 microvolts where the current is known.
double default_error(const Reading& reading, double resistance);

/// The standard deviation of one reading: absolute + relative x |resistance|.
struct ErrorModel {
  double absolute = 0;  // ohm
  double relative = 0;
  int n_pairs = 0;

  double operator()(double resistance) const { return absolute + relative * std::abs(resistance); }
};

/// From the differences between reciprocal readings in use; none if they are too few.
std::optional<ErrorModel> reciprocal_error_model(const Observations& data, const Repeats& repeats);

/// Sets the errors, and notes where they come from; docs/reference/quality.md gives the rules.
void assign_errors(Observations& data, const Survey& survey, const Repeats& repeats,
                   const Screening& screening);

}  // namespace ohmlens
