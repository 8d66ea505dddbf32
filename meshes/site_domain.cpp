#include "ohmlens/meshes/site_domain.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <map>

#include "ohmlens/base/input_error.h"
#include "ohmlens/meshes/gmsh.h"
#include "ohmlens/meshes/refinement.h"

namespace ohmlens {
namespace {

constexpr Grading plane_grading{0.15, 0.5};
constexpr Grading volume_grading{0.22, 1.15};
constexpr double side_margin = 2;  // of the model, in electrode spacings

/// About twice the median depth of investigation of the longest array, or a little below boreholes.
double depth_sensed(const Site& site, const Survey& survey, double spacing) {
  constexpr std::array per_length{0.45, 0.8, 1.8};  // with no, one and two remote poles
  std::vector<double> depths(site.electrodes.size(), missing);
  for (const int electrode : site.spread) {
    depths[electrode] = survey.is_buried(electrode) ? site.depth_of(site.electrodes[electrode]) : 0;
  }
  double depth = 0;
  for (const Reading& reading : survey.readings) {
    Eigen::AlignedBox3d box;
    int count = 0;
    double deepest = 0;
    for (const int electrode : reading.electrodes.all()) {
      if (electrode != remote && !std::isnan(depths[electrode])) {
        box.extend(site.electrodes[electrode]);
        deepest = std::max(deepest, depths[electrode]);
        ++count;
      }
    }
    if (count > 1 && is_measurable(reading.electrodes, survey.electrodes)) {
      const double length = box.diagonal().head(site.dimension() - 1).norm();
      depth = std::max({depth, per_length[4 - count] * length,
                        deepest > 0 ? deepest + std::max(side_margin * spacing, 0.2 * length) : 0});
    }
  }
  return depth;
}

MeshRequest request_for(const Site& site, const Survey& survey, const ElectrodeCloud& cloud,
                        const MeshOptions& options) {
  const double spacing = cloud.typical_spacing();
  const double length = site.bounds().diagonal().norm();
  double deepest = 0;
  for (const int electrode : site.spread) {
    deepest = std::max(deepest,
                       survey.is_buried(electrode) ? site.depth_of(site.electrodes[electrode]) : 0);
  }
  const double depth =
      std::clamp(options.depth > 0 ? options.depth : depth_sensed(site, survey, spacing),
                 std::min(0.5 * spacing, length), 10 * length + deepest);
  if (!site.is_closed() && length > 50 * depth * static_cast<double>(site.spread.size())) {
    throw InputError(survey.file,
                     std::format("the line is {:g} m long, but its arrays reach only {:g} m down; "
                                 "check the positions, or split the file at its gaps",
                                 length, depth));
  }
  return {site, cloud, depth, std::max(side_margin * spacing, 0.2 * deepest), options.cell_size};
}

/// Of the electrodes' box with its margin, down to the model's depth.
std::function<bool(const Position&)> box_of_model(const MeshRequest& request) {
  return [&site = request.site, box = request.site.bounds(), request](const Position& point) {
    const Index n_level = site.dimension() - 1;
    return site.is_closed() || ((point - box.min()).head(n_level).minCoeff() > -request.margin &&
                                (box.max() - point).head(n_level).minCoeff() > -request.margin &&
                                site.depth_of(point) < request.depth);
  };
}

/// A section's mesh may be drawn in x-y, with y as the height.
MeshFile users_mesh(MeshFile file, const Site& site) {
  const std::string& path = file.name;
  Mesh& mesh = file.mesh;
  if (mesh.dimension != site.dimension()) {
    throw InputError(
        path, std::format("the mesh is {}D, but the survey's geometry is {}D; set Geometry/Type",
                          mesh.dimension, site.dimension()));
  }
  const auto [low, high] = mesh.bounds();
  const bool has_heights_in_y = site.shape == Shape::profile && low.z() == high.z();
  for (Position& vertex : mesh.vertices) {
    vertex = site.from_user(has_heights_in_y ? Position(vertex.x(), site.origin.y(), vertex.y())
                                             : vertex);
    vertex.z() = mesh.dimension == 2 ? 0 : vertex.z();
  }
  make_sound(mesh, path);
  return file;
}

/// Both meshes are the given one, with the model's cells first. Neighbours in the list lie near
/// each other, so that a reading senses few runs of it.
Domain domain_on(const ParameterCells& cells, const std::vector<int>& regions) {
  const Mesh& mesh = cells.mesh;
  std::vector<int> order = in_spatial_order(mesh);
  const auto is_in_model = [&](int cell) { return cells.is_in_model(mesh.centre(cell)); };
  const auto padding = std::ranges::stable_partition(order, is_in_model).begin();
  const Mesh ordered = submesh(mesh, order);
  Domain domain{ordered, ordered, static_cast<int>(padding - order.begin()),
                first_numbers(mesh.n_cells())};
  for (std::size_t i = 0; i < regions.size(); ++i) {
    domain.regions.push_back(regions[order[i]]);
  }
  return domain;
}

/// A slip of the datum would bury the electrodes in a user's mesh, and halve their voltages.
void refuse_covered_electrodes(const Mesh& mesh, const Site& site, const Survey& survey,
                               double spacing, const std::string& file) {
  std::vector<Position> above;
  above.reserve(site.spread.size());
  for (const int electrode : site.spread) {
    above.emplace_back(site.electrodes[electrode] +
                       0.1 * spacing * Position::Unit(mesh.dimension - 1));
  }
  const std::vector<MeshPoint> points = locate(mesh, above);
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (!survey.is_buried(site.spread[i]) && points[i].distance < 1e-6 * spacing) {
      throw InputError(file, std::format("electrode {} lies under the top of the mesh; use one "
                                         "datum, or if it is buried, set Geometry/Surface",
                                         site.spread[i] + 1));
    }
  }
}

/// Puts a shell of small cells round each electrode, and leaves all others as they are.
void add_shells(Domain& domain, const ElectrodeCloud& cloud) {
  Mesh& mesh = domain.forward_mesh;
  std::vector<int> vertices;
  for (const MeshPoint& point : locate(mesh, cloud.places_apart(0))) {
    if (Index corner = 0; point.weights.maxCoeff(&corner) == 1) {
      vertices.push_back(mesh.cell(point.cell)[corner]);
    }
  }
  split_round(mesh, domain.parameter_of_cell, vertices, 0.4);
}

std::function<bool(const Position&)> sides_and_bottom(const Mesh& mesh) {
  const auto [low, high] = mesh.bounds();
  return [low = low, high = high, up = mesh.dimension - 1](const Position& point) {
    return std::min((point - low).head(up + 1).minCoeff(), (high - point).head(up).minCoeff()) <
           1e-12 * (high - low).norm();
  };
}

/// A user's mesh may have any outline, so all of its boundary that lies well under ground is far.
std::function<bool(const Position&)> below_ground(const Mesh& mesh, const Site& site) {
  return [is_on_box = sides_and_bottom(mesh), depth_of = site.depth_of,
          centre = site.bounds().center().eval()](const Position& point) {
    return is_on_box(point) ||
           depth_of(point) > 0.3 * (point - centre).norm() + std::max(0.0, depth_of(centre));
  };
}

}  // namespace

double depth_sensed(const Site& site, const Survey& survey) {
  const double spacing = ElectrodeCloud(site, survey).typical_spacing();
  return std::max(depth_sensed(site, survey, spacing), 0.5 * spacing);
}

void place_electrodes_in(Domain& domain, const Site& site, const Survey& survey) {
  const std::vector<int> in_use = electrodes_in_use(survey);
  std::vector<Position> places(in_use.size());
  std::ranges::transform(in_use, places.begin(), [&](int i) { return site.electrodes[i]; });
  const std::vector<MeshPoint> points = locate(domain.forward_mesh, places);
  const double spacing = ElectrodeCloud(site, survey).typical_spacing();
  domain.electrode_points.assign(site.electrodes.size(), {});
  for (std::size_t i = 0; i < in_use.size(); ++i) {
    if (points[i].distance > 0.1 * spacing) {
      throw InputError(survey.file,
                       std::format("electrode {} lies outside the mesh", in_use[i] + 1));
    }
    domain.electrode_points[in_use[i]] = points[i];
  }
}

Domain domain_of(const Site& site, const Survey& survey, const MeshOptions& options,
                 double top_thickness) {
  const ElectrodeCloud cloud(site, survey);
  const MeshRequest request = request_for(site, survey, cloud, options);
  MeshFile file;
  ParameterCells cells;
  if (!options.file) {
    cells = (site.is_closed() ? closed_cells
             : site.profile   ? profile_cells
                              : volume_cells)(request);
  } else {
    file = users_mesh(*options.file, site);
    cells.mesh = std::move(file.mesh);
  }
  std::vector<int> tags = file.regions;
  tags.resize(cells.mesh.n_cells());
  for (const Region& region : options.regions) {
    cut_along_jumps(
        cells.mesh, tags, [&](const Position& point) { return region(point) ? 2 : 1; }, 0.08);
  }
  file.regions = !options.file ? std::vector<int>() : tags;
  cells.is_in_model = cells.is_in_model ? cells.is_in_model : box_of_model(request);
  Domain domain = domain_on(cells, file.regions);
  if (domain.n_model_cells == 0) {
    throw InputError(survey.file, "no cell of the mesh lies at the electrodes");
  }
  const double scale = std::max(top_thickness, 0.01 * cloud.typical_spacing());
  const Grading grading = site.dimension() == 2 ? plane_grading : volume_grading;
  refine(domain.forward_mesh, domain.parameter_of_cell, [&](const Position& point) {
    return cloud.edge_length(point, grading, scale) / options.refinement;
  });
  if (site.dimension() == 3) {
    add_shells(domain, cloud);
  }
  place_electrodes_in(domain, site, survey);
  if (options.file && !site.is_closed()) {
    refuse_covered_electrodes(domain.forward_mesh, site, survey, cloud.typical_spacing(),
                              file.name);
  }
  if (!site.is_closed()) {
    domain.is_far = !options.file ? sides_and_bottom(domain.forward_mesh)
                                  : below_ground(domain.forward_mesh, site);
    domain.centre = site.bounds().center();
    domain.centre[site.dimension() - 1] += site.depth_of(domain.centre);
  }
  return domain;
}

}  // namespace ohmlens
