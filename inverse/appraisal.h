#pragma once

#include "ohmlens/inverse/misfit.h"
#include "ohmlens/meshes/domain.h"

namespace ohmlens {

/// For each parameter: the root mean square over the readings of d(residual / error) / d log sigma,
/// per unit area or volume of the forward cells that share the parameter.
Vector coverage(MisfitEvaluation& misfit, const Domain& domain, const Vector& conductivity);

/// The uniform conductivity of the median apparent resistivity.
double median_conductivity(const Observations& data, const Vector& geometric_factors);

}  // namespace ohmlens
