#include "ohmlens/meshes/profile_domain.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "ohmlens/base/input_error.h"
#include "ohmlens/meshes/delaunay.h"
#include "ohmlens/meshes/electrode_line.h"
#include "ohmlens/meshes/refinement.h"
#include "ohmlens/survey/protocol.h"

namespace ohmlens {
namespace {

constexpr Grading parameter_grading{0.7, 0.2};
constexpr Grading forward_grading{0.15, 0.5};
constexpr double padding = 40;     // to the far boundary, in lengths of the line
constexpr double side_margin = 2;  // of the parameter region, in electrode spacings

/// About twice the median depth of investigation of the longest array.
double depth_sensed(const Profile& profile, const Survey& survey) {
  constexpr std::array per_length{0.45, 0.8, 1.8};  // with no, one and two remote poles
  std::vector<bool> on_line(profile.electrodes.size());
  for (const int electrode : profile.line) {
    on_line[electrode] = true;
  }
  double depth = 0;
  for (const Reading& reading : survey.readings) {
    if (is_measurable(reading.electrodes, survey.electrodes)) {
      std::vector<double> places;
      for (const int electrode : reading.electrodes.all()) {
        if (electrode != remote && on_line[electrode]) {
          places.push_back(profile.electrodes[electrode].x());
        }
      }
      if (places.size() > 1) {
        const auto [left, right] = std::ranges::minmax(places);
        depth = std::max(depth, per_length[4 - places.size()] * (right - left));
      }
    }
  }
  return depth;
}

/// The ground between two positions along the line.
struct Region {
  Polyline base;

  bool holds(const Position& point) const {
    return point.x() > base.points.front().x() && point.x() < base.points.back().x() &&
           point.y() > base.height_at(point.x());
  }
};

/// Its base follows the terrain coarsely, at least `depth` below it.
Region parameter_region(const Polyline& terrain, double left, double right, double depth) {
  const int n_pieces = static_cast<int>(std::ceil((right - left) / (0.5 * depth)));
  const double step = (right - left) / n_pieces;
  Region region;
  for (int i = 0; i <= n_pieces; ++i) {
    const double x = i == n_pieces ? right : left + i * step;
    region.base.points.emplace_back(x, terrain.height_at(x) - depth, 0);
  }
  // Lower the pieces that pass under a valley.
  for (const Position& point : terrain.points) {
    if (point.x() > left && point.x() < right) {
      const double excess = region.base.height_at(point.x()) - (point.y() - depth);
      const int piece = std::min(n_pieces - 1, static_cast<int>((point.x() - left) / step));
      region.base.points[piece].y() -= std::max(0.0, excess);
      region.base.points[piece + 1].y() -= std::max(0.0, excess);
    }
  }
  return region;
}

/// The outline of the whole mesh, and the sides and base of the parameter region.
std::vector<std::vector<Position>> outlines(const Polyline& terrain, const Region& region,
                                            double reach, double spacing) {
  const double left = region.base.points.front().x();
  const double right = region.base.points.back().x();
  const auto on_ground = [&](double x) { return Position(x, terrain.height_at(x), 0); };
  std::vector<Position> outer{on_ground(left - reach), on_ground(left), on_ground(right),
                              on_ground(right + reach)};
  double bottom =
      std::ranges::min(region.base.points, {}, [](const Position& p) { return p.y(); }).y();
  for (const Position& point : terrain.points) {
    const bool crowds_a_side =
        std::min(std::abs(point.x() - left), std::abs(point.x() - right)) < 0.1 * spacing;
    if (!crowds_a_side && point.x() > left - 0.9 * reach && point.x() < right + 0.9 * reach) {
      outer.push_back(point);
    }
    bottom = std::min(bottom, point.y());
  }
  std::ranges::sort(outer, {}, distance_of);
  outer.insert(outer.end(), {Position(right + reach, bottom - reach, 0),
                             Position(left - reach, bottom - reach, 0), on_ground(left - reach)});
  std::vector<Position> inner = region.base.points;
  inner.insert(inner.begin(), on_ground(left));
  inner.push_back(on_ground(right));
  return {outer, inner};
}

/// Both meshes are the given one, with the cells of the region first, from left to right.
Domain domain_on(const Mesh& mesh, const Region& region) {
  std::vector<int> cells = first_numbers(mesh.n_cells());
  std::ranges::stable_sort(cells, {}, [&](int cell) { return mesh.centre(cell).x(); });
  const auto padding_cells = std::stable_partition(
      cells.begin(), cells.end(), [&](int cell) { return region.holds(mesh.centre(cell)); });
  const Mesh ordered = submesh(mesh, cells);
  return {ordered, ordered, static_cast<int>(padding_cells - cells.begin()),
          first_numbers(mesh.n_cells())};
}

void locate_electrodes(Domain& domain, const Profile& profile, const std::vector<int>& in_use) {
  std::map<std::pair<double, double>, int> vertices;
  for (int vertex = 0; vertex < std::ssize(domain.forward_mesh.vertices); ++vertex) {
    const Position& position = domain.forward_mesh.vertices[vertex];
    vertices[{position.x(), position.y()}] = vertex;
  }
  domain.electrode_vertices.assign(profile.electrodes.size(), -1);
  for (const int electrode : in_use) {
    const Position& position = profile.electrodes[electrode];
    domain.electrode_vertices[electrode] = vertices.at({position.x(), position.y()});
  }
}

std::function<bool(const Position&)> sides_and_bottom(const Mesh& mesh) {
  const auto [low, high] = mesh.bounds();
  return [low = low, high = high](const Position& point) {
    return std::min({point.x() - low.x(), high.x() - point.x(), point.y() - low.y()}) <
           1e-12 * (high - low).norm();
  };
}

}  // namespace

Domain profile_domain(const Profile& profile, const Survey& survey, const MeshOptions& options,
                      double top_thickness) {
  const std::vector<int> in_use = electrodes_in_use(survey);
  const ElectrodeLine line(profile, in_use);
  const double spacing = line.typical_spacing();
  const double length = profile.length();
  const double depth = std::clamp(options.depth > 0 ? options.depth : depth_sensed(profile, survey),
                                  std::min(0.5 * spacing, length), 10 * length);
  if (length > 50 * depth * static_cast<double>(in_use.size())) {
    throw InputError(
        survey.file,
        fmt::format("the line is {:g} m long, but its arrays reach only {:g} m down; check the "
                    "positions, or split the file at its gaps",
                    length, depth));
  }
  const Region region = parameter_region(profile.terrain, -side_margin * spacing,
                                         length + side_margin * spacing, depth);
  double reach = padding * std::max(length, depth);
  for (const int electrode : in_use) {
    reach = std::max(reach, 4 * std::abs(profile.electrodes[electrode].x()));
  }

  const auto parameter_edge = [&](const Position& point) {
    return region.holds(point) ? options.cell_size * line.edge_length(point, parameter_grading)
                               : infinity;
  };
  Domain domain = domain_on(
      delaunay_mesh(outlines(profile.terrain, region, reach, spacing), parameter_edge), region);
  locate_electrodes(domain, profile, in_use);
  const double scale = std::max(top_thickness, 0.01 * spacing);
  refine(domain.forward_mesh, domain.parameter_of_cell, [&](const Position& point) {
    return line.edge_length(point, forward_grading, scale) / options.refinement;
  });
  domain.is_far = sides_and_bottom(domain.forward_mesh);
  const double middle = length / 2;
  domain.centre = Position(middle, profile.terrain.height_at(middle), 0);
  return domain;
}

}  // namespace ohmlens
