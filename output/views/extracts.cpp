#include "ohmlens/output/views/extracts.h"

#include <format>
#include <ranges>

#include "ohmlens/base/input_error.h"
#include "ohmlens/base/text.h"
#include "ohmlens/output/files/model_grid.h"
#include "ohmlens/output/views/ground_probe.h"
#include "ohmlens/study/region.h"

namespace ohmlens {
namespace {

std::string row_of(const std::vector<double>& numbers) {
  return joined(numbers | std::views::transform([](double number) {
                  return std::isnan(number) ? "nan" : std::format("{:.10g}", number + 0.0);
                }),
                ",") +
         '\n';
}

Vector band_of(const Model& model, const char* end) {
  return model.fields.contains(end) ? model.fields.at(end)
                                    : Vector::Constant(model.mesh.n_cells(), missing);
}

double height_at(const OpenedResult& result, const Position& point, double depth) {
  return result.model.to_user(at_depth(result.ground(), point, 0)).z() - depth;
}

std::string borehole_table(const OpenedResult& result, const ViewOptions& options,
                           Remarks& remarks) {
  const Model& model = result.model;
  const Position point = place_in_plan(result, options.borehole);
  const double deepest = std::min(options.depth.value_or(infinity), depth_seen(model, true));
  const double step = std::max(options.grid.value_or(round_step(deepest / 250)), deepest / 1e5);
  const double count = std::floor(deepest / step + 1e-9);
  const Vector depths = Vector::LinSpaced(static_cast<Index>(count) + 1, 0, count * step);
  const GroundProbe probe(model, {point}, depths);
  const Vector resistivity = probe.geometric(model.resistivity());
  const Vector lower = probe.geometric(band_of(model, "lower"));
  const Vector upper = probe.geometric(band_of(model, "upper"));
  const Vector visibility = probe(visibility_of(model));
  if (resistivity.array().isNaN().all()) {
    throw InputError(
        std::format("the borehole at {} lies outside the model", joined(options.borehole, ",")));
  }
  const Field field(result, options.field);
  const bool has_field = field.name != "water_content" && field.name != "resistivity" &&
                         field.name != "lower" && field.name != "upper";
  const Vector cells = field.of(result, result.steps.back());
  const Vector further = field.is_logarithmic() ? probe.geometric(cells) : probe(cells);
  std::string table =
      std::format("z,resistivity,lower,upper{}{}\n", has_field ? "," + field.name : "",
                  result.soil ? ",water_content,water_lower,water_upper" : "");
  double seen = 0;
  for (Index i = 0; i < depths.size(); ++i) {
    std::vector row{height_at(result, point, depths[i]), resistivity[i], lower[i], upper[i]};
    row.resize(row.size() + (has_field ? 1 : 0), further[i]);
    for (const double value : {resistivity[i], upper[i], lower[i]}) {
      if (result.soil) {
        row.push_back(result.soil->water_content(value));
      }
    }
    table += std::isnan(resistivity[i]) ? "" : row_of(row);
    seen = visibility[i] > 0 ? depths[i] : seen;
  }
  if ((visibility.array() < 0 && depths.array() > seen).any()) {
    remarks.note(
        std::format("Below z = {:.6g} m the readings say little.", height_at(result, point, seen)));
  }
  return table;
}

std::string interface_table(const OpenedResult& result, const ViewOptions& options,
                            Remarks& remarks) {
  const Site& site = result.ground();
  const std::vector<Position> points = points_under_survey(result, options.grid);
  const std::vector picks =
      pick_interface(result.model, options.interface_rule(), points, options.depth);
  std::string table = site.dimension() == 2 ? "x,z,lower,upper\n" : "x,y,z,lower,upper\n";
  for (const auto& [point, pick] : std::views::zip(points, picks)) {
    const Position user = site.to_user(point);
    std::vector row = site.dimension() == 2 ? std::vector{site.shown_distance(point.x())}
                                            : std::vector{user.x(), user.y()};
    for (const double depth : {pick.depth, pick.deepest, pick.shallowest}) {
      row.push_back(height_at(result, point, depth));
    }
    table += std::isnan(pick.depth) ? "" : row_of(row);
  }
  const auto n_missing = std::ranges::count_if(
      picks, [](const InterfacePick& pick) { return std::isnan(pick.depth); });
  if (n_missing > 0) {
    remarks.note(std::format("{} of {} places have no such interface, and no row.", n_missing,
                             picks.size()));
  }
  if (const auto n_unseen = std::ranges::count(picks, false, &InterfacePick::is_seen) - n_missing;
      n_unseen > 0) {
    remarks.note(std::format("At {} places it lies where the readings say little.", n_unseen));
  }
  return table;
}

std::string volume_table(const OpenedResult& result, const ViewOptions& options) {
  const Model& model = result.model;
  const double low = options.above.value_or(0);
  const double high = options.below.value_or(infinity);
  if (low >= high || (model.site && model.site->is_layered())) {
    throw InputError(low >= high ? "nothing lies both above and below those values"
                                 : "a sounding has no volume");
  }
  const Vector lower = band_of(model, "lower");
  const Vector upper = band_of(model, "upper");
  const Vector visibility = visibility_of(model);
  const Eigen::ArrayX<bool> is_wanted =
      cells_in(model, options.region.empty() ? "1" : options.region);
  Eigen::Array3d sizes = Eigen::Array3d::Zero();  // likely, certain and possible
  for (int cell = 0; cell < model.mesh.n_cells(); ++cell) {
    const double value = 1 / model.conductivity[cell];
    if (is_wanted[cell] && visibility[cell] >= 0 &&
        (!options.depth || result.ground().depth_of(model.mesh.centre(cell)) <= *options.depth)) {
      sizes += std::abs(model.mesh.size(cell)) *
               Eigen::Array3<bool>(value > low && value<high, lower[cell]> low &&
                                   upper[cell]<high, upper[cell]> low && lower[cell] < high)
                   .cast<double>();
    }
  }
  const double band = lower.hasNaN() ? missing : 1;
  return std::string(model.mesh.dimension == 3 ? "volume" : "area") + ",lower,upper\n" +
         row_of({sizes[0], band * sizes[1], band * sizes[2]});
}

std::string time_table(std::span<const OpenedResult> results, const ViewOptions& options) {
  std::vector<std::string> fields{"resistivity"};
  if (const Field field(results[0], options.field);
      field.name != fields[0] && field.name != "ratio") {
    fields.push_back(field.name);
  }
  const std::vector series(std::from_range,
                           fields | std::views::transform([&](const std::string& field) {
                             return time_curves(results, options, field);
                           }));
  std::string table = "place,step,date,ratio," + joined(fields, ",") + '\n';
  for (const auto& [place, curve] : std::views::enumerate(series[0].curves)) {
    for (Index step = 0; step < curve.second.size(); ++step) {
      std::vector row{curve.second[step] / curve.second[0]};
      std::ranges::for_each(
          series, [&](const TimeCurves& each) { row.push_back(each.curves[place].second[step]); });
      table += std::format("{},{},{},", place + 1, step,
                           series[0].dates.empty() ? "" : date_text(series[0].dates[step])) +
               row_of(row);
    }
  }
  return table;
}

/// Each gives the mean of the cells' values at one point or over the region, and has a name.
std::vector<std::pair<std::string, std::function<double(const Vector&)>>> gauges_in(
    const OpenedResult& result, const ViewOptions& options) {
  const Model& model = result.model;
  std::vector<std::pair<std::string, std::function<double(const Vector&)>>> gauges;
  const std::size_t width = model.mesh.dimension;
  if (options.points.size() % width != 0) {
    throw InputError(width == 2 ? "a point on a profile is DISTANCE,DEPTH"
                                : "a point in a volume is X,Y,DEPTH");
  }
  for (const std::span<const double> point : options.points | std::views::chunk(width)) {
    const GroundProbe probe(model, {place_in_plan(result, point.first(width - 1))},
                            Vector::Constant(1, point.back()));
    if (point.back() < 0 || probe(model.conductivity).hasNaN()) {
      throw InputError(std::format(
          "the point {} lies outside the model; its last number is a depth", joined(point, ",")));
    }
    gauges.emplace_back(
        std::format("At {} m, {:g} m deep", joined(point.first(width - 1), ", "), point.back()),
        [probe](const Vector& values) { return probe(values)(0); });
  }
  if (!options.region.empty()) {
    const Vector sizes =
        cells_in(model, options.region)
            .select(Vector::NullaryExpr(
                        model.mesh.n_cells(),
                        [&](Index cell) { return model.mesh.size(static_cast<int>(cell)); }),
                    0);
    gauges.emplace_back(options.region,
                        [sizes](const Vector& values) { return sizes.dot(values) / sizes.sum(); });
  }
  return gauges;
}

}  // namespace

std::vector<Position> points_under_survey(const OpenedResult& result, std::optional<double> step) {
  constexpr double most_points = 1e6;
  const Site& site = result.ground();
  if (site.is_layered()) {
    return {place_in_plan(result, {})};
  }
  const bool is_line = site.dimension() == 2;
  const Position shift = is_line ? Position(site.shown_distance(0), 0, 0) : site.origin;
  const Eigen::AlignedBox3d box = site.bounds().translated(shift);
  const Eigen::Array2d extent(box.diagonal().x(), is_line ? 0 : box.diagonal().y());
  const double gap =
      step.value_or(round_step(std::max(extent.maxCoeff(), 1e-3) / (is_line ? 200 : 70)));
  if ((extent / gap + 1).prod() > most_points) {
    throw InputError(std::format("the grid has over {:g} points; take a larger step", most_points));
  }
  const Eigen::Array3i low = ((box.min() / gap).array() - 1e-6).ceil().cast<int>();
  const Eigen::Array3i high = ((box.max() / gap).array() + 1e-6).floor().cast<int>();
  std::vector<Position> points;
  for (int row = is_line ? 0 : low.y(); row <= (is_line ? 0 : high.y()); ++row) {
    for (int column = low.x(); column <= high.x(); ++column) {
      points.emplace_back(column * gap - shift.x(), row * gap - shift.y(), 0);
    }
  }
  return points;
}

TimeCurves time_curves(std::span<const OpenedResult> results, const ViewOptions& options,
                       const std::string& field) {
  TimeCurves series{.label = Field(results[0], field).label, .range = options.range};
  Index n_steps = 0;
  for (const OpenedResult& result : results) {
    const Field shown(result, field);
    const std::vector gauges = gauges_in(result, options);
    series.curves.resize(gauges.size());
    for (const DatedModel& step :
         result.steps | std::views::drop(shown.changes() ? 0 : result.steps.size() - 1)) {
      const Vector values = shown.of(result, step);
      for (auto [curve, gauge] : std::views::zip(series.curves, gauges)) {
        curve.first = gauge.first;
        curve.second.conservativeResize(n_steps + 1);
        curve.second[n_steps] = shown.is_logarithmic()
                                    ? std::exp(gauge.second(values.array().log()))
                                    : gauge.second(values);
      }
      series.dates.append_range(step.date ? std::vector{step.date.value()} : std::vector<Date>());
      ++n_steps;
    }
  }
  series.dates.resize(std::ssize(series.dates) == n_steps ? n_steps : 0);
  return series;
}

std::string extract(std::span<const OpenedResult> results, const ViewOptions& options,
                    Remarks& remarks) {
  const bool is_volume = options.above || options.below;
  const bool is_of_time = !options.points.empty() || (!options.region.empty() && !is_volume);
  const auto n_wanted = std::ranges::count(
      std::array{!options.borehole.empty(), options.interface.has_value(), is_volume, is_of_time},
      true);
  if (n_wanted > 1 || (n_wanted == 0 && !options.grid)) {
    throw InputError(
        "ask for one of borehole, interface, grid, above or below, and point or region");
  }
  if (is_of_time) {
    return time_table(results, options);
  }
  if (results.size() > 1) {
    throw InputError("only a point or a region takes several results");
  }
  if (!options.field.empty() && options.borehole.empty()) {
    throw InputError("a field goes with a borehole, a point or a region; a grid has all of them");
  }
  const OpenedResult& result = results[0];
  if (!result.model.fields.contains("lower")) {
    remarks.note(
        "This model has no band, so there is no range. A series has one for its last step.");
  }
  return !options.borehole.empty() ? borehole_table(result, options, remarks)
         : options.interface       ? interface_table(result, options, remarks)
         : is_volume               ? volume_table(result, options)
                                   : model_grid(result.model, options.grid.value()).at("grid.csv");
}

}  // namespace ohmlens
