#pragma once

#include "ohmlens/forward/forward_model.h"
#include "ohmlens/survey/profile.h"

namespace ohmlens {

/// Quadratic elements in 2.5D, with wavenumbers fitted to the survey's distances.
Discretization discretize_profile(const Domain& domain, const Profile& profile,
                                  const Survey& survey);

/// Apparent resistivity over resistance, in metres: analytic on flat ground, and otherwise from the
/// response of uniform ground. NaN for a reading that is not measurable.
Vector geometric_factors(const ForwardModel& model, const Profile& profile, const Survey& survey);

}  // namespace ohmlens
