#pragma once

#include "ohmlens/survey/survey.h"

namespace ohmlens {

/// The 2D reference case on the unit square with an even number of cells along a side: every pair
/// of a source on the left and a sink on the right, at every second node, read at every node of the
/// bottom and the top. Corners are unused, and potentials count from the receivers' mean.
Survey square_reference_survey(int cells_per_side);

}  // namespace ohmlens
