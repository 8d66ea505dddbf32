#pragma once

#include "ohmlens/forward/linear/block.h"
#include "ohmlens/forward/linear/panels.h"

namespace ohmlens {

// L is the Cholesky factor with these panels and values.

enum class Sweep {
  down,  // L x = b
  up     // L' x = b
};

/// Replaces right-hand sides by the solutions of L L' x = b, or of one half of that.
void sweep(const Panels& panels, const Vector& factor, Block& block,
           std::initializer_list<Sweep> ways = {Sweep::down, Sweep::up});

/// One half on one thread. It is fastest with 24 to 48 columns.
void sweep(const Panels& panels, const Vector& factor, Sweep way, Block& block);

}  // namespace ohmlens
