#include "ohmlens/inverse/appraisal/coverage.h"

#include <cmath>

#include "ohmlens/base/dense.h"
#include "ohmlens/forward/sensitivity/cross_sensitivities.h"
#include "ohmlens/inverse/data/data_table.h"
#include "ohmlens/inverse/data/source_sampler.h"
#include "ohmlens/solver/trace.h"

namespace ohmlens {
namespace {

constexpr Index n_leading = 8;
constexpr Index n_random = 16;

/// From 24 fields on each side: the table's leading directions, and random ones for all the rest.
Vector sketched_sensitivity(const Misfit& misfit, const DataTable& table, const Vector& x,
                            std::uint64_t seed) {
  const std::unique_ptr<MisfitPoint> point = misfit.point(x);
  const Directions leading = leading_directions(table.values, n_leading);
  Random random = probe_stream(seed);
  const auto fields_of = [&](const SparseMatrix& patterns, const Vector& scales,
                             const Matrix& basis) {
    Matrix mixtures(basis.rows(), basis.cols() + n_random);
    mixtures << basis, probes_outside(basis, n_random, random);
    return point->system().fields(Matrix(patterns * (scales.asDiagonal() * mixtures)).sparseView());
  };
  const Fields receivers =
      fields_of(misfit.protocol().measurements, table.measurement_scales, leading.left);
  const Fields sources = fields_of(misfit.protocol().currents, table.source_scales, leading.right);
  return cross_sensitivities(point->system().model().discretization(), receivers, sources)
      .normal_diagonal(Vector::Ones(receivers[0].columns() * sources[0].columns()))
      .cwiseSqrt();
}

}  // namespace

Vector coverage(const Misfit& misfit, const Fit& fit, const Mesh& mesh, std::uint64_t seed) {
  const std::optional<DataTable> table = misfit.has_jacobian() || !fit.outliers.empty()
                                             ? std::nullopt
                                             : table_of(misfit.whole(), {}, Completion::none);
  const Vector conductivity = misfit.map().values(fit.x);
  Vector values =
      (table ? sketched_sensitivity(misfit, *table, fit.x, seed) : fit.misfit->sensitivity())
          .head(mesh.n_cells());
  for (int cell = 0; cell < mesh.n_cells(); ++cell) {
    values[cell] *= conductivity[cell] / mesh.size(cell);
  }
  return values;
}

double coverage_threshold(double thickness, int dimension, Index n_readings) {
  return 10 / (std::sqrt(n_readings) * std::pow(thickness / 4, dimension));
}

}  // namespace ohmlens
