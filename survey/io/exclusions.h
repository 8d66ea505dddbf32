#pragma once

#include <string>

#include "ohmlens/survey/quality/screening.h"

namespace ohmlens {

/// Adds those of a table: a row is the electrodes a, b, m and n of a reading, or one electrode.
void read_exclusions(const std::string& file, Screening& screening);

}  // namespace ohmlens
