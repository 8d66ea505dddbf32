#include "ohmlens/output/figures/model_figure.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <numeric>
#include <ranges>

namespace ohmlens {
namespace {

constexpr double max_width = 1000;  // of all plots in a row, in pixels
constexpr double max_height = 520;
constexpr double min_height = 160;
constexpr double left_margin = 90.5;  // half pixels keep thin lines sharp
constexpr double top_margin = 40.5;
constexpr double row_gap = 95;

struct Plot {
  const Section* section;
  const Vector* values;
  std::string caption;
  Axis horizontal;
  Axis vertical;
};

void draw_plot(Figure& figure, const Plot& plot,
               const std::function<Colour(double, int)>& colour_of) {
  const Section& section = *plot.section;
  const auto pixel = [&](const Pixel& point) {
    return Pixel(plot.horizontal.pixel(point.x()), plot.vertical.pixel(point.y()));
  };
  figure.clipped(pixel(section.low), pixel(section.high), [&] {
    for (std::size_t i = 0; i < section.cells.size(); ++i) {
      std::vector<Pixel> polygon = section.outlines[i];
      std::ranges::transform(polygon, polygon.begin(), pixel);
      figure.fill(polygon, colour_of((*plot.values)[section.cells[i]], section.cells[i]));
    }
  });
  for (const Pixel& electrode : section.electrodes) {
    figure.dot(pixel(electrode), section.electrodes.size() > 100 ? 1.2 : 2.5);
  }
  draw_axes(figure, plot.horizontal, plot.vertical);
  figure.text(plot.caption, {plot.horizontal.first_pixel, plot.vertical.last_pixel - 9}, {0, 1});
}

void draw_marks(Figure& figure, const Plot& plot, const Eigen::ArrayX<bool>& marks) {
  for (const auto& [cell, outline] : std::views::zip(plot.section->cells, plot.section->outlines)) {
    if (marks[cell]) {
      const Pixel middle =
          std::accumulate(outline.begin(), outline.end(), Pixel(0, 0)) / outline.size();
      const Pixel at(plot.horizontal.pixel(middle.x()), plot.vertical.pixel(middle.y()));
      const std::array<Pixel, 4> diamond{at + Pixel(2.5, 0), at + Pixel(0, 2.5), at - Pixel(2.5, 0),
                                         at - Pixel(0, 2.5)};
      figure.fill(diamond, {1, 1, 1});
    }
  }
}

/// Slices that belong side by side stay so. The panels of a single section stand beside each other
/// unless it is wide.
std::vector<std::vector<Plot>> rows_of(const std::vector<std::vector<Section>>& sections,
                                       const Painting& painting) {
  std::vector<std::vector<Plot>> rows;
  for (const std::vector<Section>& row : sections) {
    const Pixel extent = row[0].high - row[0].low;
    const std::size_t per_row = row.size() > 1 ? row.size() : extent.x() > 2 * extent.y() ? 1 : 3;
    std::size_t count = 0;
    for (const auto& [name, values] : painting.panels) {
      for (const Section& section : row) {
        (count++ % per_row == 0 ? rows.emplace_back() : rows.back())
            .push_back(
                {&section, &values,
                 name + (name.empty() || section.caption.empty() ? "" : ", ") + section.caption});
      }
    }
  }
  return rows;
}

}  // namespace

double opacity_of(const Model& model, int cell) {
  const double share = model.coverage[cell] / model.coverage_threshold;
  return share < 1 ? std::max(0.25, 1 + 0.75 * std::log10(share)) : 1;
}

std::string model_figure(const Model& model, const std::vector<std::vector<Section>>& sections,
                         const Painting& painting, const std::string& title,
                         Figure::Format format) {
  std::vector<std::vector<Plot>> rows = rows_of(sections, painting);
  double top = top_margin + (rows[0][0].caption.empty() ? 0 : 30);
  double right = left_margin + 500;
  double exaggeration = 1;
  for (std::vector<Plot>& row : rows) {
    const Pixel extent = row[0].section->high - row[0].section->low;
    const auto n_columns = static_cast<double>(sections.size() == 1 ? rows[0].size() : row.size());
    const double scale =
        std::min(max_width / n_columns / extent.x(),
                 max_height / std::sqrt(std::min<double>(rows.size(), 4)) / extent.y());
    exaggeration = n_columns > 1 ? 1 : std::ceil(min_height / (scale * extent.y()));
    const double width = std::round(scale * extent.x());
    const double height = std::round(exaggeration * scale * extent.y());
    double left = left_margin;
    for (Plot& plot : row) {
      const Section& section = *plot.section;
      plot.horizontal = {section.low.x(), section.high.x(), left, left + width,
                         section.horizontal_label};
      plot.vertical = {section.low.y(), section.high.y(), top + height, top,
                       section.vertical_label};
      right = std::max(right, left + width);
      left += std::round(width + left_margin);
    }
    top += height + row_gap;
  }
  const double bottom = top - row_gap;
  std::vector<double> values;
  for (const auto& [name, panel] : painting.panels) {
    values.insert(values.end(), panel.begin(), panel.end());
  }
  const ColourBar colours(values, painting.scale, painting.label);
  const std::unique_ptr<Figure> sheet =
      blank_figure(static_cast<int>(right + 40), static_cast<int>(bottom + 135), format);
  Figure& figure = *sheet;
  for (const std::vector<Plot>& row : rows) {
    for (const Plot& plot : row) {
      draw_plot(figure, plot, [&](double value, int cell) {
        return blend({1, 1, 1}, colours.at(value),
                     painting.fades && !(painting.starts_with_truth &&
                                         plot.values == &painting.panels[0].second)
                         ? opacity_of(model, cell)
                         : 1);
      });
      if (painting.marks.size() > 0 && plot.values == &painting.panels[0].second) {
        draw_marks(figure, plot, painting.marks);
      }
    }
  }
  colours.draw(figure, left_margin + std::round((right - left_margin) / 2), bottom + 62);
  figure.text(exaggeration > 1 ? std::format("{}   (heights × {:g})", title, exaggeration) : title,
              {left_margin, top_margin - 12}, {0, 1});
  return figure.bytes();
}

}  // namespace ohmlens
