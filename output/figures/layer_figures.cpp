#include "ohmlens/output/figures/layer_figures.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <ranges>

#include "ohmlens/meshes/layer_stack.h"

namespace ohmlens {
namespace {

constexpr int sheet_width = 1130;
constexpr int sheet_height = 570;
constexpr double plot_top = 50.5;
constexpr double plot_bottom = 470.5;
constexpr double key_row = 545;
constexpr Colour orange{0.84, 0.37, 0};
constexpr Colour pale_orange{0.97, 0.82, 0.68};

/// With a margin round the values, which are positive on a logarithmic one.
Axis axis_round(const std::vector<double>& values, std::pair<double, double> pixels,
                const std::string& label, bool is_logarithmic = true) {
  const auto [low, high] =
      values.empty() ? std::ranges::minmax({1.0}) : std::ranges::minmax(values);
  const double margin = 0.1 * (high > low ? high - low : 1);
  return {is_logarithmic ? low / 1.4 : low - margin,
          is_logarithmic ? high * 1.4 : high + margin,
          pixels.first,
          pixels.second,
          label,
          is_logarithmic};
}

bool is_in_a_hole(const Model& model) {
  const Site& site = model.site.value();
  return std::ranges::any_of(site.spread,
                             [&](int i) { return site.depth_of(site.electrodes[i]) > 0; });
}

/// A sounding resolves less the deeper it looks, but a borehole does not.
Axis depth_axis(const Model& model) {
  const bool is_linear = is_in_a_hole(model);
  return {-model.mesh.bounds().first.y(),
          is_linear ? 0 : 0.7 * interfaces_of(model.mesh)[0],
          plot_bottom,
          plot_top,
          "Depth (m)",
          !is_linear};
}

std::vector<Pixel> staircase(const Vector& depths, const Vector& values, const Axis& across,
                             const Axis& down) {
  std::vector<Pixel> line;
  for (Index layer = 0; layer < values.size(); ++layer) {
    const double column = across.pixel(values[layer]);
    line.emplace_back(column, layer == 0 ? plot_top : down.pixel(depths[layer - 1]));
    line.emplace_back(column, layer == depths.size() ? plot_bottom : down.pixel(depths[layer]));
  }
  return line;
}

/// Moves `left` past it.
void draw_key(Figure& figure, double& left, const std::string& label, const Colour& colour,
              double width, bool is_dashed = false) {
  figure.stroke(std::array{Pixel(left, key_row), Pixel(left + 24, key_row)}, colour, width,
                is_dashed);
  figure.text(label, {left + 30, key_row}, {0, 0.5});
  left += 46 + 8.0 * static_cast<double>(label.size());
}

struct CurvePoint {
  double place;  // AB/2, or a depth
  double observed;
  double predicted;
  bool is_used;
};

/// In runs that belong together: of one MN, or in a hole of one length of array.
std::vector<std::vector<CurvePoint>> curves_of(const Result& result) {
  const std::vector<Position>& places = result.model.site.value().electrodes;
  const bool is_log = is_in_a_hole(result.model);
  std::map<float, std::vector<CurvePoint>> curves;
  for (const auto& [i, reading] : std::views::enumerate(result.survey->readings)) {
    Eigen::AlignedBox3d span;
    for (const int electrode : reading.electrodes.all()) {
      span.extend(electrode == remote ? span : Eigen::AlignedBox3d(places[electrode]));
    }
    const auto [a, b, m, n] = reading.electrodes;
    const double length = span.diagonal().norm();
    const double factor = result.geometric_factors[i];
    const CurvePoint point{is_log ? -span.center().y() : length / 2,
                           std::abs(factor * result.data.values[i]),
                           std::abs(factor * result.predicted[i]), result.data.used(i)};
    if (std::isnormal(point.observed) && std::isnormal(point.predicted)) {
      const double dipole = m == remote || n == remote ? 0 : (places[m] - places[n]).norm();
      curves[static_cast<float>(is_log ? length : dipole)].push_back(point);
    }
  }
  std::vector all(std::from_range, curves | std::views::values);
  if (2 * all.size() > result.survey->readings.size()) {  // MN grows with AB, as in Wenner's array
    all = {std::vector(std::from_range, all | std::views::join)};
  }
  for (std::vector<CurvePoint>& curve : all) {
    std::ranges::stable_sort(curve, {}, &CurvePoint::place);
  }
  return all;
}

void draw_curves(Figure& figure, const Result& result) {
  constexpr double left = 100.5;
  constexpr double right = 520.5;
  const std::vector curves = curves_of(result);
  std::vector<double> places;
  std::vector<double> values;
  for (const CurvePoint& point : curves | std::views::join) {
    places.push_back(point.place);
    values.insert(values.end(), {point.observed, point.predicted});
  }
  const bool is_log = is_in_a_hole(result.model);
  const std::string label = "Apparent resistivity (Ω m)";
  const Axis across = is_log ? axis_round(values, {left, right}, label)
                             : axis_round(places, {left, right}, "AB/2 (m)");
  const Axis up =
      is_log ? depth_axis(result.model) : axis_round(values, {plot_bottom, plot_top}, label);
  const auto pixel = [&](double place, double value) {
    return Pixel(across.pixel(is_log ? value : place), up.pixel(is_log ? place : value));
  };
  for (const std::vector<CurvePoint>& curve : curves) {
    std::vector<Pixel> line;
    line.reserve(curve.size());
    for (const CurvePoint& point : curve) {
      line.push_back(pixel(point.place, point.predicted));
    }
    figure.stroke(line, accent, 2);
  }
  for (const CurvePoint& point : curves | std::views::join) {
    const Pixel at = pixel(point.place, point.observed);
    point.is_used ? figure.dot(at, 3) : figure.text("×", at, {0.5, 0.5});
  }
  draw_axes(figure, across, up);
  figure.text("● measured    × set aside", {left, key_row}, {0, 0.5});
  double key = left + 230;
  draw_key(figure, key, "predicted", accent, 2);
}

void draw_models(Figure& figure, const Model& model, const FewLayers* few) {
  const Vector depths = interfaces_of(model.mesh);
  std::vector values(std::from_range, model.resistivity());
  if (few != nullptr) {
    values.append_range(Vector(few->best.conductivities.cwiseInverse()));
  }
  if (model.true_conductivity) {
    values.append_range(Vector(model.true_conductivity->cwiseInverse()));
  }
  const Axis across = axis_round(values, {660.5, 1090.5}, "Resistivity (Ω m)");
  const Axis down = depth_axis(model);
  const auto draw = [&](const Layers& layers, const Colour& colour, double width,
                        bool is_dashed = false) {
    figure.clipped({across.first_pixel, plot_top}, {across.last_pixel, plot_bottom}, [&] {
      figure.stroke(staircase(layers.depths, layers.conductivities.cwiseInverse(), across, down),
                    colour, width, is_dashed);
    });
  };
  double key = across.first_pixel - 60;
  if (few != nullptr) {
    std::ranges::for_each(few->equivalents,
                          [&](const Layers& layers) { draw(layers, pale_orange, 2); });
    draw(few->best, orange, 2.5);
    const Index count = few->best.conductivities.size();
    draw_key(figure, key, std::format("{} layer{}", count, count == 1 ? "" : "s"), orange, 2.5);
    draw_key(figure, key, "equivalent", pale_orange, 2);
  }
  draw({depths, model.conductivity}, accent, 2);
  draw_key(figure, key, few != nullptr ? "smooth" : "model", accent, 2);
  if (model.true_conductivity) {
    draw({depths, *model.true_conductivity}, ink, 1.5, true);
    draw_key(figure, key, "true", ink, 1.5, true);
  }
  draw_axes(figure, across, down);
}

}  // namespace

std::string sounding_figure(const Result& result, const FewLayers* few, const std::string& title,
                            Figure::Format format) {
  const std::unique_ptr<Figure> sheet = blank_figure(sheet_width, sheet_height, format);
  sheet->text(title, {sheet_width / 2.0, 16}, {0.5, 0});
  draw_curves(*sheet, result);
  draw_models(*sheet, result.model, few);
  return sheet->bytes();
}

std::string depth_figure(const Model& model, const Painting& painting, const std::string& title,
                         Figure::Format format) {
  constexpr double lightest = 0.75;
  const std::unique_ptr<Figure> sheet = blank_figure(sheet_width, sheet_height, format);
  sheet->text(title, {sheet_width / 2.0, 16}, {0.5, 0});
  const std::vector all(std::from_range, painting.panels | std::views::values | std::views::join);
  const Axis across =
      axis_round(all, {300.5, 830.5}, painting.label,
                 painting.scale != ColourScale::linear && std::ranges::min(all) > 0);
  const Axis down = depth_axis(model);
  double key = across.first_pixel;
  for (const auto& [place, panel] : std::views::enumerate(painting.panels)) {
    const auto count = static_cast<double>(painting.panels.size());
    Colour colour = accent;  // the later, the darker
    for (double& part : colour) {
      part += lightest * (1 - part) * (count - 1 - static_cast<double>(place)) / count;
    }
    sheet->stroke(staircase(interfaces_of(model.mesh), panel.second, across, down), colour, 2);
    if (!panel.first.empty()) {
      draw_key(*sheet, key, panel.first, colour, 2);
    }
  }
  draw_axes(*sheet, across, down);
  return sheet->bytes();
}

}  // namespace ohmlens
