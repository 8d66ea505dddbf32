#pragma once

#include "ohmlens/base/compact_matrix.h"
#include "ohmlens/forward/forward_model.h"

namespace ohmlens {

/// The Jacobian of every receiver's voltage under every source, with the receivers running fastest.
/// For a few fields on each side; it needs no solve.
CompactMatrix cross_sensitivities(const Discretization& patches, const Fields& receivers,
                                  const Fields& sources);

}  // namespace ohmlens
