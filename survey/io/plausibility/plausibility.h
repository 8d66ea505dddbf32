#pragma once

#include <functional>

#include "ohmlens/survey/io/read_options.h"
#include "ohmlens/survey/survey.h"

// Weighs what a file's columns are said to mean against what else they could. Where the values
// leave that open, these throw an InputError that names the setting.

namespace ohmlens {

/// For every reader's survey: its poles, then its values.
void check_plausibility(Survey& survey, const ReadOptions& options);

/// Whether a file's electrodes count from 0. The survey's readings hold the file's own numbers, and
/// -1 where it has that or none. `last` is the length of its list of electrodes, if it has one.
bool counts_from_zero(Survey& survey, std::optional<int> last, const ReadOptions& options);

/// Makes remote the poles whose position is a placeholder.
void settle_poles(Survey& survey, const ReadOptions& options);

/// Minus the logarithm of how likely it is that these are relative errors.
double doubt_of_errors(const Survey& survey, const std::function<double(const Reading&)>& error,
                       bool may_be_scatter = false);

}  // namespace ohmlens
