#include "ohmlens/output/maps/map_layers.h"

#include <format>
#include <ranges>

#include "ohmlens/base/input_error.h"
#include "ohmlens/output/figures/sections.h"
#include "ohmlens/output/views/extracts.h"
#include "ohmlens/output/views/ground_probe.h"

namespace ohmlens {
namespace {

/// The lines between the gaps, which are NaN.
void add_lines(MapLayer& layer, const std::vector<Position>& points, MapLayer::Feature feature) {
  const auto are_joined = [](const Position& one, const Position& next) {
    return !(one + next).hasNaN();
  };
  for (const auto run : points | std::views::chunk_by(are_joined)) {
    if (run.size() > 1) {
      feature.points.assign_range(run);
      layer.features.push_back(feature);
    }
  }
}

void add_contours(MapLayer& layer, const OpenedResult& result, const Section& section,
                  const Field& field, const ColourBar& colours) {
  const SectionImage& image = *section.image;
  const Raster& raster = image.raster();
  const Vector visibility = image.of(visibility_of(result.model));
  const auto in_space = [&](const Pixel& place) -> Position {
    const Eigen::Array2d index =
        ((place - raster.first.head<2>()).array() / raster.step.head<2>().array()).round();
    const auto point = static_cast<Index>(index.x() + raster.counts[0] * index.y());
    const bool is_shown = Eigen::AlignedBox2d(section.low, section.high).contains(place) &&
                          image.is_inside(point) && visibility[point] > 0;
    return is_shown ? result.model.to_user(section.in_mesh(place)) : Position::Constant(missing);
  };
  const auto scaled = [&](double value) {
    return field.is_logarithmic() ? std::log(value) : value;
  };
  const Vector values = image.of(field.of(result, result.steps.back()).unaryExpr(scaled));
  const std::string name = result.name + (section.caption.empty() ? "" : ", " + section.caption);
  for (const double level : colours.levels()) {
    for (const std::vector<Pixel>& loop : area_above(raster, values, scaled(level))) {
      add_lines(layer, {std::from_range, loop | std::views::transform(in_space)},
                {{}, name, {level}, colours.at(level)});
    }
  }
}

/// The heights of a pick and of its range, and its depth.
std::vector<double> heights_of(const InterfacePick& pick, double ground) {
  const double top = pick.is_seen ? ground : missing;
  return {top - pick.depth, top - pick.deepest, top - pick.shallowest,
          pick.is_seen ? pick.depth : missing};
}

constexpr std::array names_of_heights{"z", "lower", "upper", "depth"};

void add_interface(MapLayer& points, MapLayer& lines, const OpenedResult& result,
                   const ViewOptions& options) {
  const Site& site = result.ground();
  const std::vector<Position> places = points_under_survey(result, options.grid);
  std::vector<Position> line;
  for (const auto& [place, pick] : std::views::zip(
           places, pick_interface(result.model, options.interface_rule(), places, options.depth))) {
    Position& point = line.emplace_back(site.to_user(at_depth(site, place, 0)));
    const std::vector<double> heights = heights_of(pick, point.z());
    point.z() = heights[0];
    if (pick.is_seen) {
      points.features.push_back({{point}, result.name, heights});
    }
  }
  if (site.profile) {
    add_lines(lines, line, {.name = result.name});
  }
}

/// Its points are whole multiples of the step, so that maps line up.
Raster raster_under(std::span<const OpenedResult> results, const ViewOptions& options) {
  constexpr double most_pixels = 4e6;
  Eigen::AlignedBox3d box;
  for (const OpenedResult& result : results) {
    std::ranges::for_each(result.ground().spread,
                          [&](int i) { box.extend(result.model.electrodes[i]); });
  }
  const double pixels_across = options.interface && !results[0].ground().profile ? 120 : 400;
  const double step = options.grid.value_or(
      round_step(std::max(box.diagonal().head<2>().maxCoeff(), 1.0) / pixels_across));
  const Eigen::Array2d first = (box.min().head<2>() / step).array().floor() - 2;
  const Eigen::Array2d counts = (box.max().head<2>() / step).array().ceil() + 3 - first;
  if (counts.prod() > most_pixels) {
    throw InputError(std::format("the map has over {:g} pixels; take a larger grid", most_pixels));
  }
  return {{step * first.x(), step * first.y(), 0},
          {step, step, 1},
          {static_cast<int>(counts.x()), static_cast<int>(counts.y()), 1}};
}

/// Bands x points.
Matrix values_under(const OpenedResult& result, const ViewOptions& options,
                    const std::vector<Position>& points, const std::vector<double>& depths) {
  const Model& model = result.model;
  if (options.interface) {
    Matrix values(names_of_heights.size(), points.size());
    for (const auto& [i, pick] : std::views::enumerate(
             pick_interface(model, options.interface_rule(), points, options.depth))) {
      std::ranges::copy(
          heights_of(pick, model.to_user(at_depth(result.ground(), points[i], 0)).z()),
          values.col(i).begin());
    }
    return values;
  }
  const Field field(result, options.field);
  const Vector cells = field.of(result, result.steps.back());
  const GroundProbe probe(model, points,
                          Eigen::Map<const Vector>(depths.data(), std::ssize(depths)));
  return (probe(visibility_of(model)).array() > 0)
      .select(field.is_logarithmic() ? probe.geometric(cells) : probe(cells), missing);
}

}  // namespace

std::vector<MapLayer> map_layers(std::span<const OpenedResult> results,
                                 const ViewOptions& options) {
  const Field field(results[0], options.field);
  std::vector<double> values;
  for (const OpenedResult& result : results) {
    values.append_range(Field(result, field.name).of(result, result.steps.back()));
  }
  const ColourBar colours(values, field.scale, "");
  MapLayer electrodes{"electrodes", false, {"number"}};
  MapLayer lines{"lines", true, {"chi2"}};
  MapLayer contours{"contours", true, {field.name}};
  MapLayer picks{"interface_points", false, {std::from_range, names_of_heights}};
  MapLayer interface{"interface", true};
  for (const OpenedResult& result : results) {
    const Site& site = result.ground();
    const auto surveyed = [&](int electrode) { return result.model.electrodes[electrode]; };
    for (const int electrode : site.spread) {
      electrodes.features.push_back({{surveyed(electrode)}, result.name, {electrode + 1.0}});
    }
    if (site.profile) {
      add_lines(lines,
                {std::from_range, site.profile.value().line | std::views::transform(surveyed)},
                {{}, result.name + ": " + result.verdict, {result.chi2()}});
    }
    for (const Section& section :
         sections_of(result.model, {options.depth, options.slices}) | std::views::join) {
      if (site.profile || !section.is_upright) {
        add_contours(contours, result, section, field, colours);
      }
    }
    if (options.interface) {
      add_interface(picks, interface, result, options);
    }
  }
  std::vector layers{electrodes, lines, contours, picks, interface};
  std::erase_if(layers, [](const MapLayer& layer) { return layer.features.empty(); });
  return layers;
}

MapRaster map_raster(std::span<const OpenedResult> results, const ViewOptions& options) {
  MapRaster map{raster_under(results, options)};
  std::vector<double> depths = options.slices;
  if (depths.empty()) {
    depths = slice_depths(results[0].model, 6);
  }
  for (std::size_t band = 0; band < (options.interface ? names_of_heights.size() : depths.size());
       ++band) {
    map.bands.emplace_back(
        options.interface ? names_of_heights.at(band)
                          : std::format("{} at {:g} m", Field(results[0], options.field).name,
                                        depths[band]),
        Vector::Constant(map.raster.size(), missing));
  }
  for (const OpenedResult& result : results) {
    const Site& site = result.ground();
    const double reach = 1.5 * map.raster.step.x();
    const Eigen::AlignedBox3d spread = site.bounds();
    std::vector<Index> pixels;
    std::vector<Position> points;
    for (Index pixel = 0; pixel < map.raster.size(); ++pixel) {
      const Position point = site.from_user(map.raster.point(pixel));
      if (!site.profile || (std::abs(point.z()) < reach && point.x() > spread.min().x() - reach &&
                            point.x() < spread.max().x() + reach)) {
        pixels.push_back(pixel);
        points.emplace_back(point.x(), point.y(), 0);
      }
    }
    const Matrix values = values_under(result, options, points, depths);
    for (auto [band, named] : std::views::enumerate(map.bands)) {
      for (const auto [pixel, value] : std::views::zip(pixels, Vector(values.row(band)))) {
        named.second[pixel] = std::isnan(value) ? named.second[pixel] : value;
      }
    }
  }
  if (std::ranges::all_of(map.bands,
                          [](const auto& band) { return band.second.array().isNaN().all(); })) {
    throw InputError(
        "the map would be empty: the readings see nothing at those depths, or no such interface");
  }
  return map;
}

}  // namespace ohmlens
