#include "ohmlens/app/prior_input.h"

#include <cmath>
#include <numbers>

#include "ohmlens/app/expression.h"
#include "ohmlens/base/input_error.h"
#include "ohmlens/inverse/knowledge.h"
#include "ohmlens/survey/formats/number_arrays.h"
#include "ohmlens/survey/formats/side_tables.h"
#include "ohmlens/survey/formats/text_table.h"
#include "ohmlens/survey/height_field.h"

namespace ohmlens {
namespace {

/// A point without y lies in a 2D model's plane. On a profile that does not run along x, its x is
/// the distance from the first electrode.
Position in_mesh(const Site& site, const Position& point, const std::string& file) {
  if (!std::isnan(point.y())) {
    Position place = site.from_user(point);
    place.z() = site.dimension() == 2 ? 0 : place.z();
    return place;
  }
  if (site.dimension() == 3) {
    throw InputError(file, "in 3D the table needs x, y and z");
  }
  if (!site.profile) {
    return site.from_user({point.x(), point.z(), site.origin.z()});
  }
  const double along = site.axes(0, 0);
  return {std::abs(along) > 0.999 ? (point.x() - site.origin.x()) / along : point.x(),
          point.z() - site.origin.z(), 0};
}

struct Surface {
  Region above;
  Region extent;
};

Surface surface_through(std::vector<Position> points, int dimension) {
  if (dimension == 3) {
    const HeightField heights(points);
    return {[=](const Position& p) { return p.z() > heights.height_at(p); },
            [=](const Position& p) { return heights.covers(p, 0); }};
  }
  std::ranges::stable_sort(points, {}, distance_of);
  return {[line = Polyline{points}](const Position& p) { return p.y() > line.height_at(p.x()); },
          [left = points.front().x(), right = points.back().x()](const Position& p) {
            return p.x() >= left && p.x() <= right;
          }};
}

/// Rows of x z resistivity, of x y z resistivity, or those of a model.csv.
std::pair<std::vector<Position>, Vector> log_conductivities_in(const std::string& file,
                                                               const Site& site) {
  const std::string text = read_text(file);
  const NumberArray table = parse_number_rows(file, text);
  const Matrix& rows = table.values;
  const std::string header = lower_case(text.substr(0, text.find_first_of("0123456789")));
  const bool is_model = header.find("size") != std::string::npos && rows.cols() >= 5;
  if ((!is_model && rows.cols() != 3 && rows.cols() != 4) ||
      header.find("depth") != std::string::npos || header.find("conduct") != std::string::npos) {
    table.fail("must have the columns x, z and resistivity, or x, y, z and resistivity, with z up");
  }
  const Vector resistivities = rows.col(is_model ? 4 : rows.cols() - 1);
  std::vector<Position> points;
  for (Index row = 0; row < rows.rows(); ++row) {
    if (!rows.row(row).head<3>().allFinite() ||
        !(resistivities[row] > 1e-9 && resistivities[row] < 1e12)) {
      table.fail(fmt::format("lacks a coordinate or a positive resistivity in row {}", row + 1));
    }
    points.push_back(in_mesh(site,
                             rows.cols() == 3 ? Position(rows(row, 0), missing, rows(row, 1))
                                              : Position(rows.row(row).head<3>()),
                             file));
  }
  return {points, -resistivities.array().log()};
}

/// Log conductivities of the cells, from a table's nearest point or an expression; empty without
/// both.
Vector stated_model(const std::string& file, const std::string& expression, const std::string& key,
                    const Site& site, const Mesh& mesh) {
  if (!file.empty() && !expression.empty()) {
    throw InputError(fmt::format("set only one of {0} and {0} file", key));
  }
  if (!file.empty()) {
    const auto [points, values] = log_conductivities_in(file, site);
    return values(nearest_to_cells(mesh, points));
  }
  if (expression.empty()) {
    return {};
  }
  const auto resistivity = positive_expression(expression, key);
  return -at_cell_centres(mesh,
                          [&](const Position& point) { return resistivity(site.to_user(point)); })
              .array()
              .log();
}

/// The mean log conductivity of the samples in each cell; NaN without any.
Vector logged_cells(Run& run, const std::string& file, const Site& site, const Domain& domain) {
  const auto [points, values] = log_conductivities_in(file, site);
  const std::vector<MeshPoint> places = locate(domain.model_mesh(), points);
  Vector sums = Vector::Zero(domain.parameter_mesh.n_cells());
  Vector counts = sums;
  for (Index i = 0; i < values.size(); ++i) {
    if (places[i].distance < 1e-6) {
      sums[places[i].cell] += values[i];
      ++counts[places[i].cell];
    }
  }
  if (counts.sum() == 0) {
    throw InputError(file, "no sample lies in the model; z is the height, in the survey's datum");
  }
  run.note({fmt::format("{} of the {} samples of {} lie in the model.", counts.sum(), values.size(),
                        file)});
  return sums.cwiseQuotient(counts);
}

}  // namespace

Zones::Zones(const Settings& settings, const Site& site) : settings_(settings), site_(site) {
  for (const auto& [text, resistivity] : valued_conditions(settings.prior.fixed, "Prior/Fixed")) {
    zones_.push_back(zone_of(text, "Prior/Fixed"));
    zones_.back().resistivity = resistivity;
  }
  for (const std::string& text : between_semicolons(settings.prior.decoupled)) {
    zones_.push_back(zone_of(text, "Prior/Decoupled"));
  }
  for (const std::string& file : settings.prior.interfaces) {
    zones_.push_back(interface_in(file));
  }
}

Zones::Zone Zones::zone_of(const std::string& text, const std::string& key) const {
  const std::vector<std::string> words = lower_case_words(text);
  if (words.size() == 2 && words[0] == "region" && parse_number(words[1]).value_or(-1) >= 0) {
    return {text, {}, static_cast<int>(std::min(*parse_number(words[1]), 1e9))};
  }
  if (words != std::vector<std::string>{"water"}) {
    return {text, [&site = site_, holds = condition(text, key)](const Position& point) {
              return holds(site.to_user(point));
            }};
  }
  if (!settings_.geometry.water_level || site_.is_closed()) {
    throw InputError(fmt::format("the water of {} needs Geometry/Water level", key));
  }
  std::vector<Position> bed(site_.spread.size());
  std::ranges::transform(site_.spread, bed.begin(), [&](int i) { return site_.electrodes[i]; });
  return {text, [&site = site_, level = *settings_.geometry.water_level,
                 above = surface_through(bed, site_.dimension()).above](const Position& point) {
            return site.to_user(point).z() < level && above(point);
          }};
}

Zones::Zone Zones::interface_in(const std::string& file) const {
  std::vector<Position> points = parse_point_table(file, read_text(file)).positions;
  for (Position& point : points) {
    if (!std::isfinite(point.x() + point.z())) {
      throw InputError(file, "each point of an interface needs x and z");
    }
    point = in_mesh(site_, point, file);
  }
  const Surface surface = surface_through(points, site_.dimension());
  return {file, surface.above, 0, missing, surface.extent};
}

std::vector<Region> Zones::boundaries() const {
  std::vector<Region> regions;
  for (const Zone& zone : zones_) {
    if (zone.region) {
      regions.push_back(zone.region);
    }
  }
  return regions;
}

void Zones::apply(Run& run, Problem& problem) const {
  const PriorSettings& prior = settings_.prior;
  const Domain& domain = problem.domain;
  const Mesh& mesh = domain.parameter_mesh;
  const Index n_cells = mesh.n_cells();
  Roughness& roughness = problem.roughness;
  if (prior.layering != 1) {
    const double dip = prior.dip * std::numbers::pi / 180;
    favour_layers(
        roughness, mesh,
        std::sin(dip) * Position::UnitX() + std::cos(dip) * Position::Unit(mesh.dimension - 1),
        prior.layering);
  }
  Vector fixed = Vector::Constant(n_cells, missing);
  for (const Zone& zone : zones_) {
    std::vector<bool> holds(n_cells);
    for (int cell = 0; cell < n_cells; ++cell) {
      holds[cell] = zone.region ? zone.region(mesh.centre(cell))
                                : !domain.regions.empty() && domain.regions[cell] == zone.tag;
      fixed[cell] = holds[cell] && zone.resistivity > 0 ? -std::log(zone.resistivity) : fixed[cell];
    }
    bool is_in_model = false;
    decouple(roughness, [&](int first, int second) {
      const bool are_apart =
          holds[first] != holds[second] &&
          (!zone.extent || zone.extent((mesh.centre(first) + mesh.centre(second)) / 2));
      is_in_model |= are_apart && std::min(first, second) < domain.n_model_cells;
      return are_apart;
    });
    if (!is_in_model) {
      throw InputError(fmt::format(
          R"(the boundary of "{}" does not pass through the model; z is the height, in the survey's datum)",
          zone.text));
    }
  }
  problem.structure = roughness;

  const Vector reference =
      stated_model(prior.reference_file, prior.reference, "Prior/Reference", site_, mesh);
  const Vector guess = stated_model(prior.start_file, prior.start, "Prior/Start", site_, mesh);
  const bool states_values =
      reference.size() > 0 || !fixed.array().isNaN().all() || !prior.logs.empty();
  const bool is_bounded = prior.lower_bound || prior.upper_bound;
  if (prior.kind == "level-set" && (!zones_.empty() || !prior.logs.empty() || guess.size() > 0 ||
                                    is_bounded || prior.layering != 1)) {
    throw InputError(
        "of the Prior section, a level set takes only its own keys and a reference model");
  }
  if (states_values && domain.contacts.size() > 0 && !problem.series.names.empty()) {
    throw InputError(
        "a tank's reference is its model beforehand, so Prior/Reference, Fixed and Logs cannot be "
        "used with it");
  }
  const LogBounds bounds{prior.upper_bound ? -std::log(*prior.upper_bound) : -infinity,
                         prior.lower_bound ? -std::log(*prior.lower_bound) : infinity, n_cells};
  if (bounds.upper < bounds.lower + 0.05 ||
      (fixed.array() <= bounds.lower || fixed.array() >= bounds.upper).any()) {
    throw InputError(
        "Prior/Lower bound must be below Prior/Upper bound, with the fixed resistivities between "
        "them");
  }
  problem.start.head(reference.size()) = reference;
  problem.start = bounds.unknowns_near(problem.start);
  problem.map = is_bounded ? bounds.map() : problem.map;
  fix(roughness, problem.start, bounds.unknowns_of(fixed));
  problem.of_changes = roughness;
  if (!prior.logs.empty()) {
    attract(roughness, problem.start,
            bounds.unknowns_near(logged_cells(run, prior.logs, site_, domain)), prior.log_weight);
  }
  if (guess.size() > 0) {
    problem.first_guess = problem.start;
    problem.first_guess.head(n_cells) =
        fixed.array().isNaN().select(bounds.unknowns_near(guess), problem.start.head(n_cells));
  }
}

}  // namespace ohmlens
