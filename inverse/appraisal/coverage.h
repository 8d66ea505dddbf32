#pragma once

#include "ohmlens/inverse/methods/fit.h"
#include "ohmlens/meshes/mesh.h"

namespace ohmlens {

/// For each cell of `mesh`, which holds the first parameters: the root mean square over the
/// readings of d(residual / error) / d log sigma, per unit area or volume.
Vector coverage(const Misfit& misfit, const Fit& fit, const Mesh& mesh, std::uint64_t seed = 1);

/// The coverage below which a body a quarter of this thickness, with a contrast of e, would
/// raise the sum of the squared residuals by less than 100.
double coverage_threshold(double thickness, int dimension, Index n_readings);

}  // namespace ohmlens
