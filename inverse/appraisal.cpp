#include "ohmlens/inverse/appraisal.h"

#include <cmath>

#include "ohmlens/base/input_error.h"
#include "ohmlens/base/statistics.h"

namespace ohmlens {

Vector coverage(MisfitEvaluation& misfit, const Mesh& mesh, const Vector& conductivity) {
  Vector values = misfit.sensitivity().head(mesh.n_cells());
  for (int cell = 0; cell < mesh.n_cells(); ++cell) {
    values[cell] *= conductivity[cell] / mesh.size(cell);
  }
  return values;
}

double median_conductivity(const Observations& data, const Vector& geometric_factors) {
  std::vector<double> resistivities;
  for (Index i = 0; i < data.values.size(); ++i) {
    if (data.used(i) && std::isfinite(geometric_factors[i])) {
      resistivities.push_back(std::abs(geometric_factors[i] * data.values[i]));
    }
  }
  const double resistivity = median(resistivities);
  if (!(resistivity > 1e-12 && resistivity < 1e15)) {
    throw InputError(
        fmt::format("the median apparent resistivity, {:g} ohm m, is not that of any "
                    "material; check the columns and their units",
                    resistivity));
  }
  return 1 / resistivity;
}

}  // namespace ohmlens
