#include "ohmlens/forward/profile_forward.h"

#include <cmath>

#include "ohmlens/forward/simulate.h"
#include "ohmlens/survey/geometric_factor.h"

namespace ohmlens {

Discretization discretize_profile(const Domain& domain, const Profile& profile,
                                  const Survey& survey) {
  return discretize(domain, 2, wavenumbers_for(survey.readings, profile.electrodes));
}

Vector geometric_factors(const ForwardModel& model, const Profile& profile, const Survey& survey) {
  Vector factors = flat_geometric_factors(survey);
  if (profile.is_flat()) {
    return factors;
  }
  const Vector uniform =
      simulate(model, protocol_of(survey), Vector::Ones(model.discretization().n_parameters()));
  return factors.array().isNaN().select(factors, uniform.cwiseInverse());
}

}  // namespace ohmlens
