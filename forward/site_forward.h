#pragma once

#include "ohmlens/forward/forward_model.h"
#include "ohmlens/survey/geometry/site.h"

namespace ohmlens {

/// Quadratic elements; in 2D with the wavenumbers that the survey's arrays need.
Discretization discretize_site(const Domain& domain, const Subdomain& part, const Site& site,
                               const Survey& survey);
inline Discretization discretize_site(const Domain& domain, const Site& site,
                                      const Survey& survey) {
  return discretize_site(domain, subdomain_of(domain), site, survey);
}

/// Quadratic elements. A plane tank is a slab of this height in m, or of 1 m for 0.
Discretization discretize_tank(const Domain& domain, const Subdomain& part, double height);

/// Whether an iteration with the model takes long enough for a coarse one to save time.
bool coarse_model_pays(const ForwardModel& model);

/// The model of a site with a coarse one, which has the same elements on the parameter cells alone.
ForwardModel with_coarse_model(const ForwardModel& model, Domain domain, const Site& site,
                               const Survey& survey);

/// The factor k of each reading for which uniform ground gives rho = k R: analytic for open ground
/// with a level surface, and else numerical. NaN for a reading that is not measurable.
Vector geometric_factors(const ForwardModel& model, const Site& site, const Survey& survey);

}  // namespace ohmlens
