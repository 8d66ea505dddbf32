#pragma once

#include <string>

#include "ohmlens/survey/quality/screening.h"

namespace ohmlens {

/// Adds those of a table: a row is the electrodes a, b, m and n of a reading, or an electrode or
/// a run of them.
void read_exclusions(const std::string& file, Screening& screening);

}  // namespace ohmlens
