#include "ohmlens/study/feature_check.h"

#include <boost/math/distributions/chi_squared.hpp>

#include <ranges>

#include "ohmlens/base/input_error.h"
#include "ohmlens/inverse/prior/knowledge.h"
#include "ohmlens/study/problem_parts.h"
#include "ohmlens/study/region.h"

namespace ohmlens {
namespace {

constexpr double holding_weight = 1e4;  // a neighbour's is about 1

/// A region with so many further rings of neighbours.
Eigen::ArrayX<bool> grown(Eigen::ArrayX<bool> is_inside, const std::vector<InnerFace>& faces,
                          int n_rings) {
  for (int ring = 0; ring < n_rings; ++ring) {
    const Eigen::ArrayX<bool> before = is_inside;
    for (const auto& [first, second, size] : faces) {
      if (before[first] || before[second]) {
        is_inside[first] = is_inside[second] = true;
      }
    }
  }
  return is_inside;
}

/// Log conductivities, with those of a region brought within the range that its surroundings have
/// at the same depth, so that layers run through. A smooth model smears a feature beyond its edge,
/// so the surroundings start a few cells further out.
Vector without_feature(const Model& model, const Eigen::ArrayX<bool>& is_inside) {
  constexpr double least_contrast = 0.1;  // in ln rho; the surroundings are known no better
  const Mesh& mesh = model.mesh;
  const std::vector<InnerFace> faces = inner_faces(mesh);
  const Eigen::ArrayX<bool> is_near = grown(is_inside, faces, 4);
  const Eigen::ArrayX<bool> is_round = grown(is_near, faces, 2) && !is_near;
  if (!is_round.any()) {
    throw InputError("nothing surrounds the region; give the resistivity that it would have");
  }
  const std::vector round(
      std::from_range,
      first_numbers(mesh.n_cells()) | std::views::filter([&](int cell) { return is_round[cell]; }));
  const Vector depths = at_cell_centres(mesh, model.site.value().depth_of);
  const Vector heights = Vector::NullaryExpr(mesh.n_cells(), [&](Index cell) {
    return std::pow(mesh.size(static_cast<int>(cell)), 1.0 / mesh.dimension);
  });
  Vector logs = model.conductivity.array().log();
  const Eigen::ArrayXd surroundings = logs(round);
  for (int cell = 0; cell < mesh.n_cells(); ++cell) {
    if (is_inside[cell]) {
      Eigen::ArrayX<bool> is_level = (depths(round).array() - depths[cell]).abs() <=
                                     (heights(round).array() + heights[cell]) / 2;
      if (!is_level.any()) {  // the region is as wide as the model
        is_level.setConstant(true);
      }
      logs[cell] = std::clamp(logs[cell],
                              is_level.select(surroundings, infinity).minCoeff() - least_contrast,
                              is_level.select(surroundings, -infinity).maxCoeff() + least_contrast);
    }
  }
  return logs;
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
  constexpr double uniform_weight = 1;  // for readings that uniform ground fits, and so have none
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
  const Vector background = resistivity ? Vector::Constant(n_cells, -std::log(*resistivity))
                                        : without_feature(check.with.model, is_inside);
  check.is_inside = is_inside;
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
