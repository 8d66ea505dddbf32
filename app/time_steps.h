#pragma once

#include "ohmlens/app/problem.h"

namespace ohmlens {

/// Makes the problem's series of the parts of its survey after the first, and gives it the readings
/// of that first one. Without a series it gets those of the whole survey.
void set_readings(Run& run, Problem& problem, bool is_series);

}  // namespace ohmlens
