#include "ohmlens/output/views/spatial_plots.h"

#include <deque>
#include <format>
#include <ranges>

#include "ohmlens/base/input_error.h"
#include "ohmlens/base/statistics.h"
#include "ohmlens/output/figures/perspective.h"
#include "ohmlens/output/views/extracts.h"
#include "ohmlens/output/views/ground_probe.h"
#include "ohmlens/output/views/overlays.h"

namespace ohmlens {
namespace {

Pixel viewpoint_of(const ViewOptions& options) {
  if (options.viewpoint.size() != 2 || !(options.viewpoint[1] > 0 && options.viewpoint[1] < 90)) {
    throw InputError("view takes BEARING,HEIGHT, with a height between 0 and 90 degrees");
  }
  return {options.viewpoint[0], options.viewpoint[1]};
}

/// Lines that were never placed all lie on the x axis, so they are set side by side.
std::vector<Position> shifts_apart(const PlotRequest& request, Lettering& lettering) {
  require_one_map(request.results);
  double length = 0;
  bool are_unplaced = request.results.size() > 1;
  for (const OpenedResult& result : request.results) {
    const Site& site = result.ground();
    if (site.is_layered()) {
      throw InputError(result.name, "a sounding has no place among sections");
    }
    are_unplaced = are_unplaced && is_unplaced(result);
    length = std::max(length, site.bounds().diagonal().x());
  }
  lettering.footnote += are_unplaced ? " The lines have no positions, so y means nothing." : "";
  const double gap =
      are_unplaced ? round_step(0.4 * length / static_cast<double>(request.results.size())) : 0;
  std::vector<Position> shifts;
  shifts.reserve(request.results.size());
  for (std::size_t i = 0; i < request.results.size(); ++i) {
    shifts.emplace_back(0, gap * static_cast<double>(i), 0);
  }
  return shifts;
}

/// Over each point's 26 neighbours, and NaN where it was.
Vector blurred(const Raster& raster, Vector values) {
  for (const Index stride :
       {Index{1}, Index{raster.counts[0]}, Index{raster.counts[0]} * raster.counts[1]}) {
    const Vector before = values;
    for (Index i = stride; i + stride < values.size(); ++i) {
      const double mean = (before[i - stride] + before[i] + before[i + stride]) / 3;
      values[i] = std::isnan(mean) ? before[i] : mean;
    }
  }
  return values;
}

}  // namespace

ColourBar PlotRequest::colours_for(std::vector<double> values) const {
  const NumberList& range = options.range;
  if (!range.empty() && field.is_logarithmic() && range[0] <= 0) {
    throw InputError("the scale is logarithmic, so its range must be above 0");
  }
  const bool is_water = field.name == "water_content";
  return {std::move(values), field.scale, field.label, range,
          is_water ? options.palette.value_or(Palette::blues) : options.palette};
}

std::string fence_plot(const PlotRequest& request) {
  Lettering lettering = request.lettering;
  const std::vector<Position> shifts = shifts_apart(request, lettering);
  std::deque<Sections> sections;
  std::deque<Vector> values;
  PanelRows panels(1);
  Scene scene;
  for (const auto& [result, shift] : std::views::zip(request.results, shifts)) {
    values.push_back(request.last_values(result));
    for (const Section& section :
         sections.emplace_back(sections_in_view(result, request.options, request.remarks)) |
             std::views::join | std::views::filter(&Section::is_upright)) {
      const auto place = [&model = result.model, &section, &shift](const Pixel& at) -> Position {
        return model.to_user(section.in_mesh(at)) + shift;
      };
      panels[0].push_back(
          {&section, &values.back(),
           result.ground().profile ? result.name : section.ends[0] + "–" + section.ends[1],
           &result.model, request.options.style == CellStyle::cells});
      scene.walls.push_back({panels[0].back(), place});
      scene.box.extend(place(section.low)).extend(place(section.high));
    }
  }
  if (scene.walls.empty()) {
    throw InputError("a fence needs profiles or cuts");
  }
  return perspective_of(scene, viewpoint_of(request.options),
                        request.colours_for(values_in(panels)), lettering, request.format);
}

std::string isosurface_plot(const PlotRequest& request) {
  constexpr double n_points = 300'000;
  const OpenedResult& result = request.results[0];
  const Model& model = result.model;
  const Site& site = result.ground();
  if (request.results.size() > 1 || site.dimension() != 3) {
    throw InputError("an isosurface needs one volume");
  }
  const Eigen::AlignedBox3d box = box_in_view(model, request.options.depth);
  const Eigen::Array3d counts =
      (box.diagonal() * std::cbrt(n_points / box.volume())).array().max(30).ceil();
  const Raster raster{
      box.min(),
      box.diagonal().array() / (counts - 1),
      {static_cast<int>(counts.x()), static_cast<int>(counts.y()), static_cast<int>(counts.z())}};
  const auto scaled = [&](double value) {
    return request.field.is_logarithmic() ? std::log(value) : value;
  };
  const Vector values = request.last_values(result);
  const SparseMatrix from_vertices = corner_weights_on(raster, model.mesh);
  const SparseMatrix from_cells = balanced_vertex_means(model.mesh);
  const Vector is_inside = from_vertices * Vector::Ones(from_vertices.cols());
  const auto sampled = [&](const Vector& of_cells) {
    const Vector samples = from_vertices * (from_cells * of_cells);
    return blurred(raster, (is_inside.array() > 0).select(samples, missing));
  };
  const Vector field = sampled(values.unaryExpr(scaled));
  const Vector visibility = sampled(visibility_of(model));
  const double background =
      median({std::from_range,
              field | std::views::filter([](double value) { return !std::isnan(value); })});
  Scene scene{box.translated(site.origin)};
  Lettering lettering = request.lettering;
  lettering.footnote.clear();
  for (const double level : request.options.isosurfaces) {
    const double side = scaled(level) > background ? 1 : -1;
    // A body ends where the readings say little.
    Mesh surface =
        level_set_on(raster, (side * (field.array() - scaled(level))).min(visibility.array()), 0);
    if (surface.corners.empty()) {
      throw InputError(result.name,
                       std::format("no part of it that is seen lies beyond {:g}", level));
    }
    std::ranges::for_each(surface.vertices,
                          [&](Position& vertex) { vertex = site.to_user(vertex); });
    scene.bodies.push_back({std::move(surface), level});
    lettering.footnote += std::format("Bodies {} {:g}. ", side > 0 ? "above" : "below", level);
  }
  lettering.footnote += "They end where the readings say little.";
  std::ranges::for_each(
      site.spread, [&](int i) { scene.electrodes.push_back(site.to_user(site.electrodes[i])); });
  return perspective_of(scene, viewpoint_of(request.options),
                        request.colours_for({std::from_range, values}), lettering, request.format);
}

std::string map_plot(const PlotRequest& request) {
  Lettering lettering = request.lettering;
  lettering.footnote = "The colours end where the readings say little.";
  const std::vector<Position> shifts = shifts_apart(request, lettering);
  Eigen::AlignedBox2d extent;
  std::vector<double> depths;
  for (const auto& [result, shift] : std::views::zip(request.results, shifts)) {
    std::ranges::for_each(result.ground().spread, [&](int i) {
      extent.extend((result.model.electrodes[i] + shift).head<2>());
    });
    depths.push_back(slice_depths(result.model, 3)[0]);
  }
  const double depth = request.options.slices.empty() ? median(depths) : request.options.slices[0];
  const double size = std::max(extent.diagonal().maxCoeff(), 1.0);
  Section map{.low = extent.min().array() - 0.06 * size,
              .high = extent.max().array() + 0.06 * size,
              .horizontal_label = "x (m)",
              .vertical_label = "y (m)"};
  std::vector<double> values;
  for (const auto& [result, shift] : std::views::zip(request.results, shifts)) {
    const Site& site = result.ground();
    const double step = size / 300;
    const std::vector<Position> points = points_under_survey(result, step);
    const GroundProbe probe(result.model, points, Vector::Constant(1, depth));
    const Vector cells = request.last_values(result);
    const Matrix found = request.field.is_logarithmic() ? probe.geometric(cells) : probe(cells);
    const Matrix visibility = probe(visibility_of(result.model));
    const Position along = 0.5 * step * site.axes.col(0);
    const Position across = (site.profile ? 4 : 1) * along.cross(Position::UnitZ());
    const auto on_map = [&](const Position& point) -> Pixel { return (point + shift).head<2>(); };
    for (const auto& [i, point] : std::views::enumerate(points)) {
      if (const Position at = site.to_user(point); visibility(i) > 0) {
        map.cells.push_back(static_cast<int>(values.size()));
        values.push_back(found(i));
        map.outlines.push_back({on_map(at - along - across), on_map(at + along - across),
                                on_map(at + along + across), on_map(at - along + across)});
      }
    }
    const Pixel start = on_map(
        result.model.electrodes[site.profile ? site.profile.value().line.front() : site.spread[0]]);
    if (site.profile) {
      map.lines.push_back(
          {{start, on_map(result.model.electrodes[site.profile.value().line.back()])}, true, 0.5});
    }
    map.electrodes.append_range(site.spread | std::views::transform([&](int i) {
                                  return on_map(result.model.electrodes[i]);
                                }));
    map.labels.push_back({result.name + (result.verdict.empty() ? "" : ": " + result.verdict),
                          start, Pixel(start.x() < extent.center().x() + 0.2 * size ? 0 : 1, 1.9)});
  }
  const Vector painted = Eigen::Map<const Vector>(values.data(), std::ssize(values));
  return plate_of({{{&map, &painted, std::format("{:g} m deep", depth)}}},
                  request.colours_for(values), lettering, request.format);
}

}  // namespace ohmlens
