#include "ohmlens/study/feature_check.h"

#include <boost/math/distributions/chi_squared.hpp>

#include "ohmlens/base/input_error.h"
#include "ohmlens/inverse/prior/knowledge.h"
#include "ohmlens/inverse/prior/smoothness.h"
#include "ohmlens/study/problem_parts.h"
#include "ohmlens/study/region.h"

namespace ohmlens {
namespace {

constexpr double holding_weight = 1e4;  // a neighbour's is about 1

/// The smoothest continuation of the values outside into a region. It starts a few cells further
/// out, since a smooth model smears a feature beyond its edge.
Vector continued_into(Eigen::ArrayX<bool> is_inside, const Vector& values, const Mesh& mesh) {
  constexpr int n_rings = 3;
  constexpr double layering = 5;  // so that level layers run through
  Roughness roughness =
      roughness_of(mesh, 1e3 * (mesh.bounds().second - mesh.bounds().first).norm());
  favour_layers(roughness, mesh, Position::Unit(mesh.dimension - 1), layering);
  for (int ring = 0; ring < n_rings; ++ring) {
    const Eigen::ArrayX<bool> before = is_inside;
    for (const auto& [first, second, weight] : roughness.links) {
      if (before[first] || before[second]) {
        is_inside[first] = is_inside[second] = true;
      }
    }
  }
  if (is_inside.all()) {
    throw InputError("nothing surrounds the region; give the resistivity that it would have");
  }
  Vector continued = Vector::Constant(values.size(), values.mean());
  attract(roughness, continued, is_inside.select(missing, values), holding_weight);
  return continued;
}

Problem with_smooth_prior(const Problem& problem, const Vector& start, const Vector& held) {
  PriorModel prior = problem.parts().prior;
  prior.kind = PriorKind::smooth;
  if (start.size() > 0) {
    prior.first_guess = start;
    prior.first_guess.head(held.size()) =
        held.array().isNaN().select(start.head(held.size()), held);
    attract(prior.roughness, prior.reference, held, holding_weight);
  }
  return problem.with_prior(std::move(prior));
}

}  // namespace

FeatureCheck check_feature(const Problem& problem, const std::string& region,
                           std::optional<double> resistivity, InversionOptions options,
                           const Context& context) {
  constexpr double least_contrast = 0.1;  // in ln rho; the surroundings are known no better
  constexpr double uniform_weight = 1;    // for readings that uniform ground fits, and so have none
  if (!problem.parts().site || problem.parts().site->is_layered()) {
    throw InputError("a feature is checked in a section or a volume of the ground");
  }
  const Eigen::ArrayX<bool> is_inside =
      cells_in(problem.model(problem.reference_conductivity()), region);
  options.method.name = "gauss-newton";
  options.ip.inverts = false;
  options.appraisal = {.resolution = true, .band = false};
  const Inversion first =
      invert(with_smooth_prior(problem.with_data(problem.data()), {}, {}), options, context);

  // From here on nothing may give way but the model.
  const Problem settled = problem.with_data(first.data);
  options.method.weight = std::isnan(first.weight) ? uniform_weight : first.weight;
  options.method.norm = Norm::l2;
  options.appraisal.resolution = false;
  const Vector start = first.parameters.array().log();
  const Index n_cells = is_inside.size();
  FeatureCheck check{invert(with_smooth_prior(settled, start, Vector::Constant(n_cells, missing)),
                            options, context)};
  const Vector found = check.with.model.conductivity.array().log();
  Vector background = Vector::Constant(n_cells, -std::log(resistivity.value_or(1)));
  if (!resistivity) {
    background = continued_into(is_inside, found, first.model.mesh);
    background += (found - background).cwiseMax(-least_contrast).cwiseMin(least_contrast);
  }
  check.without = invert(with_smooth_prior(settled, check.with.parameters.array().log(),
                                           is_inside.select(background, missing)),
                         options, context);
  check.background =
      std::exp(-is_inside.select(background, 0).sum() / static_cast<double>(is_inside.count()));
  // Readings that fit worse than their errors say have larger errors.
  const double chi2 = first.data.chi2(check.with.predicted);
  check.rise = static_cast<double>(first.data.n_used()) *
               (first.data.chi2(check.without.predicted) - chi2) / std::max(chi2, 1.0);
  // A fit with the filter factors f takes the sum of 2 f - f^2 out of the noise, and the resolution
  // is that of f.
  const double freedom = 1 + 2 * is_inside.select(first.model.fields.at("resolution"), 0).sum();
  check.limit = boost::math::quantile(boost::math::chi_squared(freedom), 0.999);
  return check;
}

}  // namespace ohmlens
