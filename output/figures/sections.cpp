#include "ohmlens/output/figures/sections.h"

#include <algorithm>
#include <cmath>
#include <format>

#include "ohmlens/base/statistics.h"

namespace ohmlens {
namespace {

/// Mesh coordinates as a plot shows them: the user's own along the axes that are not turned.
class PlotAxes {
 public:
  explicit PlotAxes(const Model& model) : site_(model.site.value_or(Site())) {}

  Pixel place(const Position& point, int across, int up) const {
    return {value(point, across), value(point, up)};
  }
  double value(const Position& point, int axis) const {
    if (site_.profile && axis == 0) {
      return site_.shown_distance(point[0]);
    }
    const Index user = user_axis(axis);
    return point[axis] + (user < 0 ? 0 : site_.origin[user]);
  }
  std::string name(int axis) const {
    const Index user = user_axis(axis);
    return user >= 0       ? std::string(1, "xyz"[user])
           : site_.profile ? std::format("Distance along the line, {} to {}",
                                         site_.compass_points()[0], site_.compass_points()[1])
           : axis == 0     ? "Along the survey"
                           : "Across the survey";
  }
  Section frame(const Eigen::AlignedBox3d& box, int across, int up) const {
    const Pixel one = place(box.min(), across, up);
    const Pixel other = place(box.max(), across, up);
    return {{},
            {},
            {},
            one.cwiseMin(other),
            one.cwiseMax(other),
            name(across) + " (m)",
            name(up) + " (m)"};
  }

 private:
  Index user_axis(int axis) const {
    Index user = 0;
    const bool is_on_map = site_.profile && axis == 0 && site_.axes(0, 0) != 1;
    return site_.axes.col(axis).maxCoeff(&user) == 1 && !is_on_map ? user : -1;
  }

  Site site_;
};

std::vector<Position> shown_electrodes(const Model& model) {
  if (!model.site) {
    return model.mesh.dimension == 2 ? model.electrodes : std::vector<Position>();
  }
  std::vector<Position> places;
  for (const int electrode : model.site->spread) {
    places.push_back(model.site->electrodes[electrode]);
  }
  return places;
}

Eigen::AlignedBox3d box_of(const Mesh& mesh) {
  const auto [low, high] = mesh.bounds();
  return {low, high};
}

Section whole_plane(const Model& model) {
  const Mesh& mesh = model.mesh;
  const PlotAxes axes(model);
  Section section = axes.frame(box_of(mesh), 0, 1);
  section.cells = first_numbers(mesh.n_cells());
  for (int cell = 0; cell < mesh.n_cells(); ++cell) {
    std::vector<Pixel>& outline = section.outlines.emplace_back();
    for (const int vertex : mesh.cell(cell)) {
      outline.push_back(axes.place(mesh.vertices[vertex], 0, 1));
    }
    if (!mesh.is_simplicial()) {
      std::swap(outline[2], outline[3]);
    }
  }
  const Pixel margin = 0.05 * (section.high - section.low);
  if (model.site && model.site->is_closed()) {
    section.low -= margin;
    section.high += margin;
  } else if (model.site) {
    section.high.y() += margin.y();
  }
  for (const Position& electrode : shown_electrodes(model)) {
    section.electrodes.push_back(axes.place(electrode, 0, 1));
  }
  return section;
}

/// Where a function that is linear on each cell is zero, seen along the third axis.
Section slice(const Model& model, const Eigen::AlignedBox3d& box, int across, int up,
              const std::function<double(const Position&)>& level, double thickness) {
  const Mesh& mesh = model.mesh;
  const PlotAxes axes(model);
  Section section = axes.frame(box, across, up);
  std::vector<double> levels(mesh.vertices.size());
  std::ranges::transform(mesh.vertices, levels.begin(), level);
  for (int cell = 0; cell < mesh.n_cells(); ++cell) {
    std::vector<Pixel> outline;
    Pixel middle = Pixel::Zero();
    for (int pair = 0; pair < mesh.corners_per_cell * mesh.corners_per_cell; ++pair) {
      const int i = pair / mesh.corners_per_cell;
      const int j = pair % mesh.corners_per_cell;
      const int below = mesh.cell(cell)[i];
      const int above = mesh.cell(cell)[j];
      const bool is_edge =
          mesh.is_simplicial() || std::has_single_bit(static_cast<unsigned>(i ^ j));
      if (is_edge && levels[below] <= 0 && levels[above] > 0) {
        const double share = levels[below] / (levels[below] - levels[above]);
        middle += outline.emplace_back(axes.place(
            (1 - share) * mesh.vertices[below] + share * mesh.vertices[above], across, up));
      }
    }
    if (outline.size() >= 3) {
      middle /= static_cast<double>(outline.size());
      std::ranges::sort(outline, {}, [&](const Pixel& p) {
        return std::atan2(p.y() - middle.y(), p.x() - middle.x());
      });
      section.cells.push_back(cell);
      section.outlines.push_back(std::move(outline));
    }
  }
  for (const Position& electrode : shown_electrodes(model)) {
    if (std::abs(level(electrode)) <= thickness) {
      section.electrodes.push_back(axes.place(electrode, across, up));
    }
  }
  return section;
}

Section axis_slice(const Model& model, const Eigen::AlignedBox3d& box, int axis,
                   const Position& through) {
  Section section = slice(
      model, box, axis == 0 ? 1 : 0, axis == 2 ? 1 : 2,
      [&](const Position& point) { return point[axis] - through[axis]; },
      0.04 * box.diagonal()[axis]);
  const PlotAxes axes(model);
  section.caption = std::format("{} = {:.7g} m", axes.name(axis),
                                std::round(100 * axes.value(through, axis)) / 100 + 0.0);  // not -0
  return section;
}

/// Of what departs from the median.
Position centre_of_anomalies(const Model& model) {
  const Eigen::ArrayXd logs = model.conductivity.array().log();
  const Eigen::ArrayXd weights =
      (logs - median({logs.begin(), logs.end()})).square().square() + 1e-24;
  Position centre = Position::Zero();
  for (int cell = 0; cell < model.mesh.n_cells(); ++cell) {
    centre += weights[cell] * model.mesh.centre(cell);
  }
  return centre / weights.sum();
}

/// Three depths side by side, over an upright section along the longer side.
std::vector<std::vector<Section>> slices_of_site(const Model& model) {
  const Site& site = model.site.value();
  Eigen::AlignedBox3d box;
  double depth = 0;
  for (int cell = 0; cell < model.mesh.n_cells(); ++cell) {
    box.extend(model.mesh.centre(cell));
    depth = std::max(depth, site.depth_of(model.mesh.centre(cell)));
  }
  const Eigen::AlignedBox3d core = site.bounds();  // the model's edge is ragged
  box.min() += (core.min() - box.min()).cwiseProduct(Position(0.4, 0.4, 0.15));
  box.max().head<2>() += 0.4 * (core.max() - box.max()).head<2>();
  box = site.is_closed() ? box_of(model.mesh) : box;
  box.max().z() += site.is_closed() ? 0 : 0.08 * box.diagonal().z();
  const bool reaches_down =
      site.bounds().diagonal().z() > 0.5 * depth && std::ranges::any_of(site.spread, [&](int i) {
        return site.depth_of(site.electrodes[i]) > 0.5 * depth;
      });
  std::vector<Section> maps;
  for (const double share :
       reaches_down ? std::array{0.2, 0.45, 0.7} : std::array{0.08, 0.22, 0.45}) {
    maps.push_back(slice(
        model, box, 0, 1,
        [&](const Position& point) { return site.depth_of(point) - share * depth; },
        maps.empty() || reaches_down ? infinity : 0));
    maps.back().caption =
        std::format("{:g} m deep", std::stod(std::format("{:.2g}", share * depth)));
  }
  const int axis = box.diagonal().x() >= box.diagonal().y() ? 1 : 0;
  return {maps, {axis_slice(model, box, axis, centre_of_anomalies(model))}};
}

}  // namespace

std::vector<std::vector<Section>> sections_of(const Model& model) {
  if (model.mesh.dimension == 2) {
    return {{whole_plane(model)}};
  }
  if (model.site) {
    return slices_of_site(model);
  }
  const Position centre = centre_of_anomalies(model);
  const Eigen::AlignedBox3d box = box_of(model.mesh);
  return {{axis_slice(model, box, 1, centre)}, {axis_slice(model, box, 2, centre)}};
}

}  // namespace ohmlens
