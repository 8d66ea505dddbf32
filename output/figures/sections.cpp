#include "ohmlens/output/figures/sections.h"

#include <Eigen/Eigenvalues>

#include <algorithm>
#include <cmath>
#include <format>
#include <map>
#include <numbers>
#include <ranges>

#include "ohmlens/base/input_error.h"
#include "ohmlens/base/statistics.h"
#include "ohmlens/output/views/ground_probe.h"

namespace ohmlens {
namespace {

constexpr int points_across_a_section = 400;
constexpr int points_across_a_map = 170;

using Projection = std::function<Pixel(const Position&)>;

/// Mesh coordinates as a plot shows them: the user's own along the axes that are not turned.
class PlotAxes {
 public:
  explicit PlotAxes(const Model& model) : site_(model.site.value_or(Site())) {}

  double value(const Position& point, int axis) const {
    if (site_.profile && axis == 0) {
      return site_.shown_distance(point[0]);
    }
    const Index user = user_axis(axis);
    return point[axis] + (user < 0 ? 0 : site_.origin[user]);
  }
  std::string name(int axis) const {
    const Index user = user_axis(axis);
    return site_.profile && axis == 0                      ? "Distance"
           : user == 2 && site_.depth_of && !site_.is_flat ? "Elevation"
           : user >= 0                                     ? std::string(1, "xyz"[user])
           : axis == 0                                     ? "Along the survey"
                                                           : "Across the survey";
  }
  Projection projection(int across, int up) const {
    return
        [=, this](const Position& point) { return Pixel(value(point, across), value(point, up)); };
  }
  /// Its plane goes through the box's lowest corner.
  Section frame(const Eigen::AlignedBox3d& box, int across, int up) const {
    const Pixel one = projection(across, up)(box.min());
    const Pixel other = projection(across, up)(box.max());
    return {.low = one.cwiseMin(other),
            .high = one.cwiseMax(other),
            .horizontal_label = name(across) + " (m)",
            .vertical_label = name(up) + " (m)",
            .in_mesh = [=](const Pixel& place) {
              Position point = box.min();
              point[across] += (place.x() - one.x()) * (other.x() < one.x() ? -1 : 1);
              point[up] += place.y() - one.y();
              return point;
            }};
  }

 private:
  Index user_axis(int axis) const {
    Index user = 0;
    return site_.axes.col(axis).maxCoeff(&user) == 1 ? user : -1;
  }

  Site site_;
};

/// What all sections of a model share.
struct CutModel {
  const Model& model;
  SparseMatrix from_cells = balanced_vertex_means(model.mesh);
};

/// Gathers the polygons of a section, whose corners lie on the edges of the model's cells.
class Cutter {
 public:
  Cutter(const CutModel& model, Section frame, Projection project)
      : model_(model.model),
        from_cells_(model.from_cells),
        section_(std::move(frame)),
        project_(std::move(project)) {}

  /// The number of the point at a share of the way between two vertices.
  int corner(int from, int to, double share) {
    const auto [found, is_new] = corners_.emplace(std::pair(from, to), corners_.size());
    if (is_new) {
      const std::vector<Position>& vertices = model_.mesh.vertices;
      const Pixel place = project_((1 - share) * vertices[from] + share * vertices[to]);
      triangles_.vertices.emplace_back(place.x(), place.y(), 0);
      weights_.insert(weights_.end(),
                      {{found->second, from, 1 - share}, {found->second, to, share}});
    }
    return found->second;
  }

  /// The corners of a convex polygon, in any order.
  void add(int cell, std::vector<int> corners) {
    const auto place = [&](int corner) -> Pixel { return triangles_.vertices[corner].head<2>(); };
    Pixel middle = Pixel::Zero();
    std::ranges::for_each(corners, [&](int corner) { middle += place(corner) / corners.size(); });
    std::ranges::sort(corners, {}, [&](int corner) {
      return std::atan2(place(corner).y() - middle.y(), place(corner).x() - middle.x());
    });
    section_.cells.push_back(cell);
    section_.outlines.emplace_back(std::from_range, corners | std::views::transform(place));
    for (std::size_t last = 2; last < corners.size(); ++last) {
      triangles_.corners.insert(triangles_.corners.end(),
                                {corners[0], corners[last - 1], corners[last]});
    }
  }

  Section finished(const std::function<bool(const Position&)>& shows_electrode, int n_across) && {
    if (section_.cells.empty()) {
      throw InputError(std::format("the slice \"{}\" misses the model", section_.caption));
    }
    const std::optional<Site>& site = model_.site;
    const std::size_t n_loose = model_.mesh.dimension == 2 ? model_.electrodes.size() : 0;
    for (const int electrode : site ? site->spread : first_numbers(n_loose)) {
      const Position& place = (site ? site->electrodes : model_.electrodes)[electrode];
      if (shows_electrode(place)) {
        section_.electrodes.push_back(project_(place));
      }
    }
    const SparseMatrix from_vertices =
        sparse_matrix(std::ssize(corners_), std::ssize(model_.mesh.vertices), weights_);
    section_.image =
        std::make_shared<SectionImage>(triangles_, from_vertices * from_cells_,
                                       Eigen::AlignedBox2d(section_.low, section_.high), n_across);
    return std::move(section_);
  }

 private:
  const Model& model_;
  const SparseMatrix& from_cells_;
  Section section_;
  Projection project_;
  std::map<std::pair<int, int>, int> corners_;
  std::vector<Triplet> weights_;
  Mesh triangles_;
};

Eigen::AlignedBox3d box_of(const Mesh& mesh) {
  const auto [low, high] = mesh.bounds();
  return {low, high};
}

std::string abbreviated(const std::string& compass_point) {
  std::string letters;
  for (const auto word : compass_point | std::views::split('-')) {
    letters += static_cast<char>(word.front() - 'a' + 'A');
  }
  return letters;
}

Section whole_plane(const CutModel& cut, std::optional<double> depth) {
  const Model& model = cut.model;
  const Mesh& mesh = model.mesh;
  const PlotAxes axes(model);
  Section frame =
      axes.frame(is_open_ground(model) ? box_in_view(model, depth) : box_of(mesh), 0, 1);
  if (is_open_ground(model)) {
    const Site& site = model.site.value();
    frame.is_upright = true;
    if (site.axes(0, 0) != 1) {  // or else x is likely just a tape
      std::ranges::transform(site.compass_points(), frame.ends.begin(), abbreviated);
    }
  } else if (model.site) {
    const Pixel margin = 0.05 * (frame.high - frame.low);
    frame.low -= margin;
    frame.high += margin;
  }
  const int n_across = frame.is_upright ? points_across_a_section : points_across_a_map;
  Cutter cutter(cut, std::move(frame), axes.projection(0, 1));
  for (int cell = 0; cell < mesh.n_cells(); ++cell) {
    cutter.add(cell, {std::from_range, mesh.cell(cell) | std::views::transform([&](int vertex) {
                                         return cutter.corner(vertex, vertex, 0);
                                       })});
  }
  return std::move(cutter).finished([](const Position&) { return true; }, n_across);
}

/// Where a function that is linear on each cell is zero.
Section slice(const CutModel& cut, Section frame, const Projection& project,
              const std::function<double(const Position&)>& level, double thickness) {
  const Model& model = cut.model;
  constexpr double nudge = 1e-7;  // m; a slice through vertices would have corners that coincide
  const Mesh& mesh = model.mesh;
  const int n_across = frame.is_upright ? points_across_a_section : points_across_a_map;
  Cutter cutter(cut, std::move(frame), project);
  const std::vector levels(
      std::from_range,
      mesh.vertices | std::views::transform([&](const auto& at) { return level(at) - nudge; }));
  for (int cell = 0; cell < mesh.n_cells(); ++cell) {
    std::vector<int> corners;
    for (const auto [i, below] : std::views::enumerate(mesh.cell(cell))) {
      for (const auto [j, above] : std::views::enumerate(mesh.cell(cell))) {
        if (levels[below] <= 0 && levels[above] > 0 &&
            (mesh.is_simplicial() || std::has_single_bit(static_cast<unsigned>(i ^ j)))) {
          corners.push_back(
              cutter.corner(below, above, levels[below] / (levels[below] - levels[above])));
        }
      }
    }
    if (corners.size() >= 3) {
      cutter.add(cell, std::move(corners));
    }
  }
  return std::move(cutter).finished(
      [&](const Position& electrode) { return std::abs(level(electrode)) <= thickness; }, n_across);
}

Section axis_slice(const CutModel& cut, int axis, const Position& through) {
  const Model& model = cut.model;
  const Eigen::AlignedBox3d box = box_of(model.mesh);
  const PlotAxes axes(model);
  const int up = axis == 2 ? 1 : 2;
  Section frame = axes.frame(box, 0, up);
  frame.caption = std::format("{} = {:.7g} m", axes.name(axis),
                              std::round(100 * axes.value(through, axis)) / 100 + 0.0);  // not -0
  return slice(
      cut, frame, axes.projection(0, up),
      [&](const Position& point) { return point[axis] - through[axis]; },
      0.04 * box.diagonal()[axis]);
}

/// Round the electrodes, since the edge of a volume's mesh is ragged.
std::vector<Pixel> hull_of(const std::vector<Pixel>& electrodes, double margin) {
  constexpr int n_directions = 180;
  std::vector<Pixel> hull;
  for (int i = 0; i <= n_directions; ++i) {
    const Pixel outwards =
        Eigen::Rotation2Dd(2 * std::numbers::pi * i / n_directions) * Pixel::UnitX();
    hull.emplace_back(
        std::ranges::max(electrodes, {}, [&](const Pixel& at) { return outwards.dot(at); }) +
        margin * outwards);
  }
  return hull;
}

/// How far a figure of open ground reaches beyond the electrodes.
double margin_in_view(const Model& model) {
  const Site& site = model.site.value();
  const double length = site.bounds().diagonal().head(site.dimension() - 1).maxCoeff();
  return std::max(0.02 * length, has_deep_electrodes(model) ? 0.2 * depth_seen(model) : 0);
}

Section depth_slice(const CutModel& cut, const Eigen::AlignedBox3d& box, double depth) {
  const Model& model = cut.model;
  const Site& site = model.site.value();
  const PlotAxes axes(model);
  Section frame = axes.frame(box, 0, 1);
  frame.caption = std::format("{:g} m deep", depth);
  frame.in_mesh = [level = frame.in_mesh, &site, depth](const Pixel& place) {
    return at_depth(site, level(place), depth);
  };
  return slice(
      cut, frame, axes.projection(0, 1),
      [&](const Position& point) { return site.depth_of(point) - depth; }, infinity);
}

Section upright_slice(const CutModel& cut, const Eigen::AlignedBox3d& box,
                      const std::array<Position, 2>& ends, const std::string& name) {
  const Model& model = cut.model;
  const Position from(ends[0].x(), ends[0].y(), -model.site.value().origin.z());
  const Position way = (ends[1] - ends[0]).cwiseProduct(Position(1, 1, 0));
  const Position along = way.normalized();
  const Position across = along.cross(Position::UnitZ());
  Section frame = PlotAxes(model).frame(box, 0, 2);
  frame.low.x() = 0;
  frame.high.x() = way.norm();
  frame.horizontal_label = "Distance (m)";
  frame.ends = {name, name + "′"};
  frame.is_upright = true;
  frame.in_mesh = [=](const Pixel& place) -> Position {
    return from + place.x() * along + place.y() * Position::UnitZ();
  };
  return slice(
      cut, frame,
      [&](const Position& point) { return Pixel(along.dot(point - from), point.z() - from.z()); },
      [&](const Position& point) { return across.dot(point - from); }, 0.015 * way.norm());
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

/// Depth slices side by side, over upright sections.
Sections slices_of_site(const CutModel& cut, Cuts cuts) {
  const Model& model = cut.model;
  const Eigen::AlignedBox3d box =
      is_open_ground(model) ? box_in_view(model, cuts.depth) : box_of(model.mesh);
  if (cuts.slices.empty() && cuts.uprights.empty()) {
    cuts.uprights = {usual_upright(model)};
  }
  if (cuts.slices.empty()) {
    cuts.slices = slice_depths(model, 3);
  }
  const bool is_wide = box.diagonal().x() > 1.7 * box.diagonal().y();
  const std::size_t per_row =
      cuts.slices.size() == 4 || (is_wide && cuts.slices.size() != 3) ? 2 : 3;
  const Projection on_map = [axes = PlotAxes(model)](const Position& point) {
    return axes.projection(0, 1)(point);
  };
  const double margin = margin_in_view(model);
  Sections rows;
  for (const auto [i, depth] : std::views::enumerate(cuts.slices)) {
    Section& map = (i % per_row == 0 ? rows.emplace_back() : rows.back())
                       .emplace_back(depth_slice(cut, box, depth));
    if (is_open_ground(model)) {
      map.window = hull_of(map.electrodes, margin);
    }
    map.electrodes.resize(i == 0 ? map.electrodes.size() : 0);
  }
  for (const auto& [i, ends] : std::views::enumerate(cuts.uprights)) {
    const Section upright = upright_slice(cut, box, ends, std::string(1, 'A' + i % 26));
    Section& map = rows[0].back();
    map.lines.push_back({{on_map(ends[0]), on_map(ends[1])}, true, 1.2});
    for (const int end : {0, 1}) {
      const Pixel inside = on_map(ends[end]).cwiseMax(map.low).cwiseMin(map.high);
      map.labels.push_back({upright.ends[end], inside,
                            ((inside - map.low).array() / (map.high - map.low).array()).round()});
    }
    rows.push_back({upright});
  }
  return rows;
}

}  // namespace

Eigen::AlignedBox3d box_in_view(const Model& model, std::optional<double> depth) {
  const Site& site = model.site.value();
  const int up = site.dimension() - 1;
  const double reach = depth.value_or(depth_in_view(model));
  const Eigen::AlignedBox3d whole = box_of(model.mesh);
  Eigen::AlignedBox3d box = site.bounds();
  const double margin = margin_in_view(model);
  box.min().head(up).array() -= margin;
  box.max().head(up).array() += margin;
  box.min()[up] = infinity;
  for (const int electrode : site.spread) {
    box.extend(at_depth(site, site.electrodes[electrode], 0));
    box.extend(at_depth(site, site.electrodes[electrode], reach));
  }
  box = box.intersection(whole);
  box.max()[up] += 0.04 * box.diagonal()[up];
  return box;
}

std::array<Position, 2> usual_upright(const Model& model) {
  const Site& site = model.site.value();
  Eigen::Matrix2Xd plan(2, site.spread.size());
  for (const auto [i, electrode] : std::views::enumerate(site.spread)) {
    plan.col(i) = site.electrodes[electrode].head<2>();
  }
  const Eigen::Matrix2Xd centred = plan.colwise() - plan.rowwise().mean();
  Eigen::Matrix2d scatter = centred * centred.transpose();
  scatter(0, 0) *= 1.01;  // a square goes along x
  Pixel along = Eigen::SelfAdjointEigenSolver<Eigen::Matrix2d>(scatter).eigenvectors().col(1);
  along *= along.x() < 0 ? -1 : 1;
  const Position centre = centre_of_anomalies(model);
  const Vector reach = (plan.colwise() - centre.head<2>()).transpose() * along;
  const double margin = margin_in_view(model);
  const Position direction(along.x(), along.y(), 0);
  return {centre + (reach.minCoeff() - margin) * direction,
          centre + (reach.maxCoeff() + margin) * direction};
}

std::vector<double> slice_depths(const Model& model, int count) {
  // The bottom of a volume is ragged.
  const double deepest = std::min(depth_seen(model), 0.75 * depth_seen(model, true));
  const bool is_even = has_deep_electrodes(model);  // or else the resolution falls with depth
  std::vector<double> depths;
  for (int i = 0; i < count; ++i) {
    const double share = (i + 1.0) / (count + (is_even ? 1 : 0.35));
    const double depth = deepest * (is_even ? share : std::pow(share, 1.7));
    const double step = round_step(depth / 12);
    depths.push_back(step * std::round(depth / step));
  }
  return depths;
}

Sections sections_of(const Model& model, const Cuts& cuts) {
  const CutModel cut{model};
  if (model.mesh.dimension == 2) {
    return {{whole_plane(cut, cuts.depth)}};
  }
  if (model.site) {
    return slices_of_site(cut, cuts);
  }
  const Position centre = centre_of_anomalies(model);
  return {{axis_slice(cut, 1, centre)}, {axis_slice(cut, 2, centre)}};
}

}  // namespace ohmlens
