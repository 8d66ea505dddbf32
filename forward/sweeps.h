#pragma once

#include <cholmod.h>

#include "ohmlens/forward/linear_solver.h"

namespace ohmlens {

/// Replaces right-hand sides by the solutions of L D L' x = b, with a factor in plain columns.
void sweep_columns(const cholmod_factor& factor, Block& block);

/// The same for L L' in supernodes, by dense products, which pay on large 3D problems.
void sweep_supernodes(const cholmod_factor& factor, Block& block);

}  // namespace ohmlens
