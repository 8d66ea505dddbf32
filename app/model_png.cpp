#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "ohmlens/app/figure.h"
#include "ohmlens/app/model_view.h"
#include "ohmlens/base/statistics.h"

namespace ohmlens {
namespace {

constexpr double max_width = 1000;  // of all plots in a row, in pixels
constexpr double max_height = 520;
constexpr double min_height = 160;
constexpr double left_margin = 90.5;  // half pixels keep thin lines sharp
constexpr double top_margin = 40.5;
constexpr double row_gap = 95;

/// What one plot shows, in its own two coordinates.
struct Section {
  std::vector<int> cells;
  std::vector<std::vector<Pixel>> outlines;
  std::vector<Pixel> electrodes;
  Pixel low;
  Pixel high;
  std::string horizontal_label;
  std::string vertical_label;
  std::string caption = {};
};

/// Leaves out the extreme cells, which would take up most of the scale.
Axis resistivity_axis(const std::vector<Vector>& conductivities, double centre) {
  double low = infinity;
  double high = 0;
  for (const Vector& conductivity : conductivities) {
    const std::vector<double> values(conductivity.begin(), conductivity.end());
    low = std::min(low, 1 / quantile(values, 0.995));
    high = std::max(high, 1 / quantile(values, 0.005));
  }
  const double widening = std::sqrt(std::max(1.05, 1.5 * low / high));
  return {low / widening, high * widening, centre - 250, centre + 250, "Resistivity (Ω m)", true};
}

Section whole_plane(const ModelView& model) {
  const Mesh& mesh = model.mesh;
  const bool along_x = !model.profile || model.profile->direction.y() == 0;
  const Position origin = model.profile ? model.profile->origin : Position::Zero();
  const auto place = [&](const Position& point) {
    return Pixel(point.x() + (along_x ? origin.x() : 0), point.y() + origin.z());
  };
  const auto [low, high] = mesh.bounds();
  Section section{first_numbers(mesh.n_cells()),
                  {},
                  {},
                  place(low),
                  place(high),
                  along_x ? "x (m)" : "Distance along the line (m)",
                  model.profile ? "z (m)" : "y (m)"};
  for (int cell = 0; cell < mesh.n_cells(); ++cell) {
    std::vector<Pixel>& outline = section.outlines.emplace_back();
    for (const int vertex : mesh.cell(cell)) {
      outline.push_back(place(mesh.vertices[vertex]));
    }
    if (!mesh.is_simplicial()) {
      std::swap(outline[2], outline[3]);
    }
  }
  if (model.profile) {
    section.high.y() += 0.05 * (high.y() - low.y());
    for (const int electrode : model.profile->line) {
      section.electrodes.push_back(place(model.profile->electrodes[electrode]));
    }
  } else {
    std::ranges::transform(model.electrodes, std::back_inserter(section.electrodes), place);
  }
  return section;
}

/// Through a mesh of boxes, across the given axis.
Section slice(const Mesh& mesh, int axis, double level) {
  const int across = axis == 0 ? 1 : 0;
  const int up = axis == 2 ? 1 : 2;
  const auto place = [&](const Position& point) { return Pixel(point[across], point[up]); };
  const auto [low, high] = mesh.bounds();
  Section section{{},
                  {},
                  {},
                  place(low),
                  place(high),
                  fmt::format("{} (m)", "xyz"[across]),
                  fmt::format("{} (m)", "xyz"[up]),
                  fmt::format(", {} = {:.3g} m", "xyz"[axis], level)};
  for (int cell = 0; cell < mesh.n_cells(); ++cell) {
    const Position& first = mesh.vertices[mesh.cell(cell).front()];
    const Position& last = mesh.vertices[mesh.cell(cell).back()];
    if (first[axis] <= level && level < last[axis]) {
      section.cells.push_back(cell);
      section.outlines.push_back({place(first), Pixel(last[across], first[up]), place(last),
                                  Pixel(first[across], last[up])});
    }
  }
  return section;
}

/// A volume is cut through the centre of what departs from its median.
std::vector<Section> sections_of(const ModelView& model) {
  if (model.mesh.dimension == 2) {
    return {whole_plane(model)};
  }
  const Eigen::ArrayXd logs = model.conductivity.array().log();
  const Eigen::ArrayXd weights = (logs - median({logs.begin(), logs.end()})).square() + 1e-12;
  Position centre = Position::Zero();
  for (int cell = 0; cell < model.mesh.n_cells(); ++cell) {
    centre += weights[cell] / weights.sum() * model.mesh.centre(cell);
  }
  return {slice(model.mesh, 1, centre.y()), slice(model.mesh, 2, centre.z())};
}

}  // namespace

std::string model_png(const ModelView& model, const std::string& title) {
  // A closed body's truth goes to the left of it. A profile is too wide for that.
  std::vector<Vector> shown{model.conductivity};
  if (model.true_conductivity && !model.profile) {
    shown.insert(shown.begin(), *model.true_conductivity);
  }
  const std::vector<Section> sections = sections_of(model);
  const auto n_columns = static_cast<double>(shown.size());
  const Pixel extent = sections[0].high - sections[0].low;
  const double scale = std::min(max_width / n_columns / extent.x(),
                                max_height / std::sqrt(n_columns * sections.size()) / extent.y());
  const double exaggeration = std::ceil(min_height / (scale * extent.y()));
  const double width = std::round(scale * extent.x());
  const double height = std::round(exaggeration * scale * extent.y());
  const double first_top = top_margin + (shown.size() * sections.size() > 1 ? 30 : 0);
  const double bottom = first_top + sections.size() * (height + row_gap) - row_gap;
  const double bar_room = std::max(n_columns * (width + left_margin) - left_margin, 500.0);
  const Axis colours = resistivity_axis(shown, left_margin + std::round(bar_room / 2));

  Figure figure(static_cast<int>(left_margin + bar_room + 40), static_cast<int>(bottom + 135));
  for (std::size_t plot = 0; plot < shown.size() * sections.size(); ++plot) {
    const std::size_t row = plot / shown.size();
    const std::size_t column = plot % shown.size();
    const Section& section = sections[row];
    const double left = left_margin + column * std::round(width + left_margin);
    const double top = first_top + row * (height + row_gap);
    const Axis horizontal{section.low.x(), section.high.x(), left, left + width,
                          section.horizontal_label};
    const Axis vertical{section.low.y(), section.high.y(), top + height, top,
                        section.vertical_label};
    const auto pixel = [&](const Pixel& point) {
      return Pixel(horizontal.pixel(point.x()), vertical.pixel(point.y()));
    };
    for (std::size_t i = 0; i < section.cells.size(); ++i) {
      std::vector<Pixel> polygon = section.outlines[i];
      std::ranges::transform(polygon, polygon.begin(), pixel);
      figure.fill(polygon, scale_colour(colours.fraction(1 / shown[column][section.cells[i]])));
    }
    for (const Pixel& electrode : section.electrodes) {
      figure.dot(pixel(electrode), section.electrodes.size() > 150 ? 1.2 : 2.5);
    }
    draw_axes(figure, horizontal, vertical);
    if (first_top > top_margin) {
      figure.text((column + 1 < shown.size() ? "True" : "Recovered") + section.caption,
                  {left, top - 9}, {0, 1});
    }
  }
  draw_colour_bar(figure, colours, bottom + 62);
  figure.text(exaggeration > 1 ? fmt::format("{}   (heights × {})", title, exaggeration) : title,
              {left_margin, top_margin - 12}, {0, 1});
  return figure.png();
}

}  // namespace ohmlens
