#include "ohmlens/inverse/prior/prior_model.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <numbers>

#include "ohmlens/base/statistics.h"
#include "ohmlens/inverse/prior/knowledge.h"
#include "ohmlens/meshes/expression.h"

namespace ohmlens {
namespace {

constexpr double damping_of_contacts = 1;  // a factor of e costs about as much as in a small body

Vector log_conductivities(const SitePoints& table) {
  return -Eigen::Map<const Eigen::ArrayXd>(table.resistivities.data(),
                                           std::ssize(table.resistivities))
              .log();
}

/// Log conductivities of the cells, from a table's nearest point or an expression; empty without
/// both.
Vector stated_model(const std::optional<SiteTable>& table, const std::string& expression,
                    const std::string& key, const Site& site, const Domain& domain) {
  if (table && !expression.empty()) {
    throw InputError(std::format("set only one of {0} and {0} file", key));
  }
  if (table) {
    const SitePoints known = points_in(*table, site, true);
    const auto [low, high] = domain.model_mesh().bounds();
    const Eigen::AlignedBox3d box(low, high);
    if (std::ranges::none_of(known.points,
                             [&](const Position& point) { return box.contains(point); })) {
      throw outside_the_model(table->name);
    }
    return log_conductivities(known)(nearest_to_cells(domain.parameter_mesh, known.points));
  }
  if (expression.empty()) {
    return {};
  }
  const auto resistivity = positive_expression(expression, key);
  return -at_cell_centres(domain.parameter_mesh,
                          [&](const Position& point) { return resistivity(site.to_user(point)); })
              .array()
              .log();
}

/// The mean log conductivity of the samples in each cell; NaN without any.
Vector logged_cells(const std::vector<SiteTable>& logs, const Site& site, const Domain& domain,
                    Remarks& remarks) {
  Vector sums = Vector::Zero(domain.parameter_mesh.n_cells());
  Vector counts = sums;
  for (const SiteTable& log : logs) {
    const SitePoints samples = points_in(log, site, true);
    const Vector values = log_conductivities(samples);
    const std::vector<MeshPoint> places = locate(domain.model_mesh(), samples.points);
    int n_inside = 0;
    for (Index i = 0; i < values.size(); ++i) {
      if (places[i].distance < 1e-6) {
        sums[places[i].cell] += values[i];
        ++counts[places[i].cell];
        ++n_inside;
      }
    }
    if (n_inside == 0) {
      throw outside_the_model(log.name);
    }
    remarks.note_all(samples.notes);
    remarks.note(std::format("{} of the {} samples of {} lie in the model.", n_inside,
                             values.size(), log.name));
  }
  return sums.cwiseQuotient(counts);
}

/// Layers thicken as the resolution falls, so a step costs the same between any two.
Roughness roughness_of_stack(int n_layers) {
  constexpr double link_weight = 6;  // the integral of the squared slope over log depth
  constexpr double all_damping = 0.02;
  Roughness roughness{{}, Vector::Constant(n_layers, all_damping / n_layers)};
  for (int layer = 1; layer < n_layers; ++layer) {
    roughness.links.push_back({layer - 1, layer, link_weight});
  }
  return roughness;
}

Roughness plain_roughness(const PriorOptions& options, const Site& site, const Domain& domain) {
  const Mesh& mesh = domain.parameter_mesh;
  Roughness roughness = site.is_layered() ? roughness_of_stack(mesh.n_cells()) : roughness_of(mesh);
  roughness.append(domain.layout().n_contacts, damping_of_contacts);
  if (options.layering != 1) {
    const double dip = options.dip * std::numbers::pi / 180;
    favour_layers(
        roughness, mesh,
        std::sin(dip) * Position::UnitX() + std::cos(dip) * Position::Unit(mesh.dimension - 1),
        options.layering);
  }
  return roughness;
}

/// Tent functions of the logarithm of the depth, times how far a layer's log conductivity may
/// stray.
SparseMatrix layers_of(const Site& site, const Domain& domain) {
  constexpr int n_layers = 16;
  constexpr double deviation = 3;
  const Eigen::ArrayXd depths = at_cell_centres(domain.parameter_mesh, site.depth_of);
  const double deepest = depths.head(domain.n_model_cells).maxCoeff();
  const double offset = deepest / n_layers;
  const Eigen::ArrayXd places =
      (n_layers - 1) * (depths.max(0).min(deepest) / offset).log1p() / std::log1p(n_layers);
  std::vector<Triplet> entries;
  for (int cell = 0; cell < places.size(); ++cell) {
    const int above = std::min(static_cast<int>(places[cell]), n_layers - 2);
    entries.emplace_back(cell, above, deviation * (above + 1 - places[cell]));
    entries.emplace_back(cell, above + 1, deviation * (places[cell] - above));
  }
  return sparse_matrix(domain.layout().size(), n_layers, entries);
}

LogBounds bounds_of(const PriorOptions& options, const ParameterLayout& layout,
                    const Vector& fixed) {
  constexpr double least_room = 0.05;  // in log
  const LogBounds bounds{options.upper_bound ? -std::log(*options.upper_bound) : -infinity,
                         options.lower_bound ? -std::log(*options.lower_bound) : infinity, layout};
  if (bounds.upper < bounds.lower + least_room ||
      (fixed.array() <= bounds.lower || fixed.array() >= bounds.upper).any()) {
    throw InputError(
        "Prior/Lower bound must be below Prior/Upper bound, with the fixed resistivities strictly "
        "between them");
  }
  return bounds;
}

}  // namespace

PriorModel prior_model(const PriorOptions& options, const std::vector<Zone>& zones,
                       const Site& site, const Domain& domain, const PlainStart& start,
                       Remarks& remarks) {
  const ParameterLayout layout = domain.layout();
  PriorModel prior{options.kind, options.level_set};
  prior.structure = plain_roughness(options, site, domain);
  if (site.depth_of && !site.is_closed() && !site.is_layered()) {
    prior.layers = layers_of(site, domain);
  }
  const Vector fixed = impose(zones, domain, prior.structure);
  const Vector stated =
      stated_model(options.reference_table, options.reference, "Prior/Reference", site, domain);
  const Vector guess =
      stated_model(options.start_table, options.start, "Prior/Start", site, domain);

  const bool is_bounded = options.lower_bound || options.upper_bound;
  const bool is_constrained =
      !zones.empty() || !options.logs.empty() || is_bounded || options.layering != 1;
  prior.has_zones = !zones.empty();
  prior.is_plain = !is_constrained && stated.size() == 0;
  if (options.kind == PriorKind::level_set && (is_constrained || guess.size() > 0)) {
    throw InputError(
        "of the Prior section, a level set takes only its own keys and a reference model");
  }
  if (start.is_baseline &&
      (stated.size() > 0 || !fixed.array().isNaN().all() || !options.logs.empty())) {
    throw InputError(
        "a tank's reference is its model beforehand, so Prior/Reference, Fixed and Logs cannot be "
        "used with it");
  }

  const LogBounds bounds = bounds_of(options, layout, fixed);
  Vector logs = start.values;
  if (stated.size() > 0) {
    layout.cells(logs) = stated;
  }
  prior.reference = start.is_baseline ? bounds.unknowns_of(logs) : bounds.unknowns_near(logs);
  if (!prior.reference.allFinite()) {
    throw InputError("the resistivity of the tank's reference must lie between the bounds");
  }
  if (is_bounded) {
    prior.map = bounds.map();
  }

  prior.of_changes = prior.structure;
  fix(prior.of_changes, prior.reference, bounds.unknowns_of(fixed));
  prior.roughness = prior.of_changes;
  if (!options.logs.empty()) {
    Vector values = Vector::Constant(prior.reference.size(), missing);
    layout.cells(values) = bounds.unknowns_near(logged_cells(options.logs, site, domain, remarks));
    prior.logs = {prior.reference, values, options.log_weight};
    attract(prior.roughness, prior.reference, values, options.log_weight);
  }
  if (guess.size() > 0) {
    prior.first_guess = prior.reference;
    layout.cells(prior.first_guess) =
        fixed.array().isNaN().select(bounds.unknowns_near(guess), layout.cells(prior.reference));
  }
  return prior;
}

PlainStart median_ground(const ParameterLayout& layout, const Observations& data,
                         const Vector& geometric_factors) {
  std::vector<double> resistivities;
  for (Index i = 0; i < data.values.size(); ++i) {
    if (data.used(i) && std::isfinite(geometric_factors[i])) {
      resistivities.push_back(std::abs(geometric_factors[i] * data.values[i]));
    }
  }
  const double resistivity = median(resistivities);
  if (!(resistivity > 1e-12 && resistivity < 1e15)) {
    throw InputError(
        std::format("the median apparent resistivity, {:g} ohm m, is not that of any "
                    "material; check the columns and their units",
                    resistivity));
  }
  return {layout.filled(Vector::Constant(layout.n_cells, std::log(1 / resistivity)), 0)};
}

}  // namespace ohmlens
