#include "ohmlens/meshes/ground.h"

#include <algorithm>
#include <ranges>

#include "ohmlens/base/input_error.h"
#include "ohmlens/meshes/layer_stack.h"
#include "ohmlens/meshes/refinement.h"

namespace ohmlens {
namespace {

/// Returns the conductivity of each forward cell.
std::vector<double> cut_layers(Domain& domain, const Site& site, const Ground& ground) {
  std::vector<double> depths;
  depths.reserve(domain.forward_mesh.vertices.size());
  for (const Position& vertex : domain.forward_mesh.vertices) {
    depths.push_back(site.depth_of(vertex));
  }
  std::vector<double> conductivities;
  for (const int layer : cut_along_contours(domain.forward_mesh, domain.parameter_of_cell, depths,
                                            ground.interface_depths)) {
    conductivities.push_back(ground.layer_conductivities[layer]);
  }
  return conductivities;
}

std::vector<double> cut_bodies(Domain& domain, const Site& site, const Ground& ground,
                               double spacing) {
  Mesh& mesh = domain.forward_mesh;
  const auto at = [&](const Position& point) { return ground.conductivity_at(site, point); };
  // In 3D each pass costs far more, so it keeps to the large cells of the model and to strong
  // changes.
  const bool is_volume = mesh.dimension == 3;
  const double least_size = 0.02 * std::pow(spacing, 3);
  // A cut passes a corner of a body on a chord, so cells that a boundary crosses are made smaller.
  const auto is_crossed = [&](int cell) {
    if (is_volume &&
        (domain.parameter_of_cell[cell] >= domain.n_model_cells || mesh.size(cell) < least_size)) {
      return false;
    }
    const Position centre = mesh.centre(cell);
    const double middle = at(centre);
    return std::ranges::any_of(mesh.cell(cell), [&](int vertex) {
      return std::abs(std::log(at(0.001 * centre + 0.999 * mesh.vertices[vertex]) / middle)) >
             (is_volume ? 0.7 : 0.05);
    });
  };
  bisect_while(mesh, domain.parameter_of_cell, is_crossed, is_volume ? 2 : 4);
  cut_along_jumps(mesh, domain.parameter_of_cell, at);
  std::vector<double> conductivities(mesh.n_cells());
  for (int cell = 0; cell < mesh.n_cells(); ++cell) {
    conductivities[cell] = at(mesh.centre(cell));
  }
  return conductivities;
}

}  // namespace

double Ground::conductivity_at(const Site& site, const Position& point) const {
  const auto body = std::ranges::find_if(bodies | std::views::reverse, [&](const auto& other) {
    return other.first(site.to_user(point));
  });
  if (body != bodies.rend()) {
    return body->second;
  }
  if (layer_conductivities.empty()) {
    return conductivity(site.to_user(point));
  }
  return layer_conductivities[std::ranges::lower_bound(interface_depths, site.depth_of(point)) -
                              interface_depths.begin()];
}

GroundModel mesh_ground(const Site& site, const Survey& survey, const MeshOptions& options,
                        const Ground& ground) {
  if (site.is_layered()) {
    const Domain domain = layered_domain(site, survey, options, ground.interface_depths);
    const auto beside = [&](double distance) {
      return at_cell_centres(domain.parameter_mesh, [&](const Position& point) {
        return ground.conductivity_at(site, point + distance * Position(1, 0, 1));
      });
    };
    if (!ground.bodies.empty() || beside(0) != beside(site.bounds().diagonal().norm())) {
      throw InputError(
          "over level layers the true model may vary only with z; set Geometry/Type = profile");
    }
    return {domain, beside(0)};
  }
  GroundModel model = fill_domain(
      domain_of(site, survey, options,
                ground.interface_depths.empty() ? infinity : ground.interface_depths[0]),
      site, ground, ElectrodeCloud(site, survey).typical_spacing());
  place_electrodes_in(model.domain, site, survey);
  return model;
}

GroundModel fill_domain(Domain domain, const Site& site, const Ground& ground, double spacing) {
  const std::vector<double> conductivities =
      ground.layer_conductivities.empty() || !ground.bodies.empty()
          ? cut_bodies(domain, site, ground, spacing)
          : cut_layers(domain, site, ground);
  const Mesh& mesh = domain.forward_mesh;
  domain.regions.clear();
  std::vector<int> cells = first_numbers(mesh.n_cells());
  const auto is_in_model = [&](int cell) {
    return domain.parameter_of_cell[cell] < domain.n_model_cells;
  };
  const auto outside = std::ranges::stable_partition(cells, is_in_model).begin();
  domain.parameter_mesh = submesh(mesh, cells);
  domain.n_model_cells = static_cast<int>(outside - cells.begin());
  Vector ordered(mesh.n_cells());
  for (int parameter = 0; parameter < mesh.n_cells(); ++parameter) {
    domain.parameter_of_cell[cells[parameter]] = parameter;
    ordered[parameter] = conductivities[cells[parameter]];
  }
  return {std::move(domain), ordered};
}

}  // namespace ohmlens
