#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "ohmlens/app/figure.h"
#include "ohmlens/app/model_view.h"
#include "ohmlens/base/statistics.h"

namespace ohmlens {
namespace {

constexpr double max_width = 1000;  // of the plot, in pixels
constexpr double max_height = 520;
constexpr double min_height = 160;
constexpr double left_margin = 90.5;  // half pixels keep thin lines sharp
constexpr double top_margin = 40.5;

/// Leaves out the extreme cells, which would take up most of the scale.
Axis resistivity_axis(const Vector& conductivity, double centre) {
  const std::vector<double> values(conductivity.begin(), conductivity.end());
  const double low = 1 / quantile(values, 0.995);
  const double high = 1 / quantile(values, 0.005);
  const double widening = std::sqrt(std::max(1.05, 1.5 * low / high));
  return {low / widening, high * widening, centre - 250, centre + 250, "Resistivity (Ω m)", true};
}

std::vector<Position> shown_electrodes(const ModelView& model) {
  if (!model.profile) {
    return model.electrodes;
  }
  std::vector<Position> line;
  for (const int electrode : model.profile->line) {
    line.push_back(model.profile->electrodes[electrode]);
  }
  return line;
}

}  // namespace

std::string model_png(const ModelView& model, const std::string& title) {
  const Mesh& mesh = model.mesh;
  const bool along_x = !model.profile || model.profile->direction.y() == 0;
  const Position origin = model.profile ? model.profile->origin : Position::Zero();
  const Position shift(along_x ? origin.x() : 0, origin.z(), 0);
  auto [low, high] = mesh.bounds();
  high.y() += model.profile ? 0.05 * (high.y() - low.y()) : 0;
  const Position extent = high - low;
  const double scale = std::min(max_width / extent.x(), max_height / extent.y());
  const double exaggeration = std::ceil(min_height / (scale * extent.y()));
  const double width = std::round(scale * extent.x());
  const double height = std::round(exaggeration * scale * extent.y());

  const Axis horizontal{low.x() + shift.x(), high.x() + shift.x(), left_margin, left_margin + width,
                        along_x ? "x (m)" : "Distance along the line (m)"};
  const Axis vertical{low.y() + shift.y(), high.y() + shift.y(), top_margin + height, top_margin,
                      model.profile ? "z (m)" : "y (m)"};
  const double bar_room = std::max(width, 500.0);
  const Axis colours = resistivity_axis(model.conductivity, left_margin + std::round(bar_room / 2));
  const auto pixel = [&](const Position& point) {
    return Pixel(horizontal.pixel(point.x() + shift.x()), vertical.pixel(point.y() + shift.y()));
  };

  Figure figure(static_cast<int>(left_margin + bar_room + 40),
                static_cast<int>(top_margin + height + 135));
  std::vector<Pixel> polygon;
  for (int cell = 0; cell < mesh.n_cells(); ++cell) {
    polygon.clear();
    for (const int vertex : mesh.cell(cell)) {
      polygon.push_back(pixel(mesh.vertices[vertex]));
    }
    if (!mesh.is_simplicial()) {
      std::swap(polygon[2], polygon[3]);
    }
    figure.fill(polygon, scale_colour(colours.fraction(1 / model.conductivity[cell])));
  }
  const std::vector<Position> electrodes = shown_electrodes(model);
  for (const Position& electrode : electrodes) {
    figure.dot(pixel(electrode), electrodes.size() > 150 ? 1.2 : 2.5);
  }
  draw_axes(figure, horizontal, vertical);
  draw_colour_bar(figure, colours, top_margin + height + 62);
  figure.text(exaggeration > 1 ? fmt::format("{}   (heights × {})", title, exaggeration) : title,
              {left_margin, top_margin - 12}, {0, 1});
  return figure.png();
}

}  // namespace ohmlens
