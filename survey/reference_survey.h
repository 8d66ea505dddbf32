#pragma once

#include "ohmlens/survey/survey.h"

namespace ohmlens {

// Surveys on the unit square or cube. Each receiver is measured under each source, against the mean
// of all receivers.

/// Sources pair every second inner node of the left side with every second one of the right side.
/// Receivers are the inner nodes of the top and the bottom.
Survey square_reference_survey(int cells_per_side);

/// Sources pair the nodes of diagonally opposite vertical edges, below the top. Receivers are the
/// nodes of the top.
Survey cube_reference_survey(int cells_per_side);

/// Each inner node of a side wall, below the top, makes one source with the node across from it, so
/// the sources are independent. Receivers are the nodes of the top.
Survey walls_reference_survey(int cells_per_side);

}  // namespace ohmlens
