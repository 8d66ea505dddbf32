#include "ohmlens/forward/site_forward.h"

#include <algorithm>

#include "ohmlens/forward/sensitivity/cell_tree.h"
#include "ohmlens/forward/simulate.h"
#include "ohmlens/meshes/site_domain.h"
#include "ohmlens/survey/geometry/site_factors.h"

namespace ohmlens {

Discretization discretize_site(const Domain& domain, const Subdomain& part, const Site& site,
                               const Survey& survey) {
  if (site.dimension() == 3) {
    return discretize(domain, part, 2);
  }
  double deepest = 0;
  for (const int electrode : site.spread) {
    deepest = std::max(deepest,
                       survey.is_buried(electrode) ? site.depth_of(site.electrodes[electrode]) : 0);
  }
  return discretize(domain, part, 2,
                    wavenumbers_for(survey.readings, site.electrodes, 2 * deepest));
}

Discretization discretize_tank(const Domain& domain, const Subdomain& part, double height) {
  Wavenumbers plane;
  plane.weights /= domain.forward_mesh.dimension == 2 && height > 0 ? height : 1;
  return discretize(domain, part, 2, plane);
}

bool coarse_model_pays(const ForwardModel& model) {
  constexpr Index least_field_values = 5'000'000;
  const Discretization& patches = model.discretization();
  return patches.n_unknowns_in_all() * patches.n_wavenumbers() * patches.electrodes.cols() >
         least_field_values;
}

ForwardModel with_coarse_model(const ForwardModel& model, Domain domain, const Site& site,
                               const Survey& survey) {
  const Partition partition(domain, model.ranks().size());
  domain.forward_mesh = domain.parameter_mesh;
  domain.parameter_of_cell = first_numbers(domain.parameter_mesh.n_cells());
  place_electrodes_in(domain, site, survey);
  const Discretization& patches = model.discretization();
  const Subdomain part = subdomain_of(domain, model.ranks(), partition.owners);
  return model.with_coarse(
      ForwardModel(discretize(domain, part, 2, {patches.wavenumbers, patches.weights}),
                   {.kind = model.solver_kind()}),
      std::make_shared<CellTree>(domain.parameter_mesh, partition));
}

Vector geometric_factors(const ForwardModel& model, const Site& site, const Survey& survey) {
  Vector factors = half_space_factors(survey, site);
  if (site.is_flat && !site.is_closed()) {
    return factors;
  }
  const Vector uniform =
      simulate(model, protocol_of(survey), Vector::Ones(model.discretization().n_parameters()));
  return factors.array().isNaN().select(factors, uniform.cwiseInverse());
}

}  // namespace ohmlens
