#pragma once

#include "ohmlens/forward/linear/block.h"
#include "ohmlens/forward/linear/panels.h"

namespace ohmlens {

// L is the Cholesky factor with these panels and values.

/// Replaces right-hand sides by the solutions of L L' x = b.
void sweep(const Panels& panels, const Vector& factor, Block& block);

enum class Sweep {
  down,  // L x = b
  up     // L' x = b
};

/// One half of that, on one thread. It is fastest with 24 to 48 columns.
void sweep(const Panels& panels, const Vector& factor, Sweep way, Block& block);

}  // namespace ohmlens
