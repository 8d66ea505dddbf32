#pragma once

#include <span>

#include "ohmlens/survey/survey.h"

// For a merged line, whose readings are in the order of its parts.

namespace ohmlens {

/// Mirrors the parts whose cable ran against that of most others. Throws an InputError if a part
/// contradicts the earlier ones.
void orient_parts(Survey& whole);

/// Whether some readings of a survey are too far from earlier ones on the same electrodes to be
/// of the same ground.
bool contradict(const Survey& survey, std::span<const Reading> earlier,
                std::span<const Reading> later);

/// A time step may differ from the reference, but not by being its mirror image.
void orient_time_steps(Survey& whole);

}  // namespace ohmlens
