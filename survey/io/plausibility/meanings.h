#pragma once

#include <functional>
#include <string>
#include <vector>

#include "ohmlens/survey/survey.h"

// docs/methods/reading-files.md gives the sizes that are expected, and the odds.

namespace ohmlens {

/// One way to take some columns of a file.
struct Meaning {
  std::string text;     // completes "is taken as"
  std::string setting;  // that states it
  /// Minus the logarithm of how likely the meaning is, given the values.
  double doubt = 0;
  std::function<void()> adopt = [] {};
  bool is_harmless = false;  // if it is wrong, since the resistances stay
};

/// Keeps the first meaning if none is likelier, or adopts one that is far likelier than all others,
/// with a warning. Otherwise it throws an InputError that names their settings. Unless the first
/// `is_stated` by the file or its format, that needs a lead too.
void choose_meaning(Survey& survey, const std::string& subject,
                    const std::vector<Meaning>& meanings, bool is_stated = true);

/// Of a size whose logarithm is normal about that of `usual`, with a deviation of `decades`. 0 for
/// NaN.
double doubt_of_size(double size, double usual, double decades);

/// Of a function of evenly chosen readings, less its zeros and NaNs.
std::vector<double> sampled(const Survey& survey,
                            const std::function<double(const Reading&)>& value);

/// The least-squares line through the decimal logarithms of the sizes of such pairs.
struct Trend {
  Trend(const Survey& survey,
        const std::function<std::pair<double, double>(const Reading&)>& point);

  double slope = 0;
  double slope_error = infinity;
  double scatter = 0;  // about the line, in decades
};

}  // namespace ohmlens
