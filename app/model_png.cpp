#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "ohmlens/app/sections.h"
#include "ohmlens/base/statistics.h"

namespace ohmlens {
namespace {

constexpr double max_width = 1000;  // of all plots in a row, in pixels
constexpr double max_height = 520;
constexpr double min_height = 160;
constexpr double left_margin = 90.5;  // half pixels keep thin lines sharp
constexpr double top_margin = 40.5;
constexpr double row_gap = 95;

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

struct Plot {
  const Section* section;
  const Vector* conductivity;
  Axis horizontal;
  Axis vertical;
  std::string caption;
};

void draw_plot(Figure& figure, const Plot& plot, const Axis& colours) {
  const Section& section = *plot.section;
  const auto pixel = [&](const Pixel& point) {
    return Pixel(plot.horizontal.pixel(point.x()), plot.vertical.pixel(point.y()));
  };
  figure.clipped(pixel(section.low), pixel(section.high), [&] {
    for (std::size_t i = 0; i < section.cells.size(); ++i) {
      std::vector<Pixel> polygon = section.outlines[i];
      std::ranges::transform(polygon, polygon.begin(), pixel);
      figure.fill(polygon,
                  scale_colour(colours.fraction(1 / (*plot.conductivity)[section.cells[i]])));
    }
  });
  for (const Pixel& electrode : section.electrodes) {
    figure.dot(pixel(electrode), section.electrodes.size() > 100 ? 1.2 : 2.5);
  }
  draw_axes(figure, plot.horizontal, plot.vertical);
  figure.text(plot.caption, {plot.horizontal.first_pixel, plot.vertical.last_pixel - 9}, {0, 1});
}

}  // namespace

std::string model_png(const ModelView& model, const std::string& title) {
  // A reference case's truth goes to the left of it.
  std::vector<Vector> shown{model.conductivity};
  if (model.true_conductivity && !model.site) {
    shown.insert(shown.begin(), *model.true_conductivity);
  }
  const std::vector<std::vector<Section>> rows = sections_of(model);
  std::vector<Plot> plots;
  double top = top_margin + (shown.size() * rows.size() > 1 ? 30 : 0);
  double right = left_margin + 500;
  double exaggeration = 1;
  for (const std::vector<Section>& row : rows) {
    const auto n_columns = static_cast<double>(shown.size() * row.size());
    const Pixel extent = row[0].high - row[0].low;
    const double scale = std::min(max_width / n_columns / extent.x(),
                                  max_height / std::sqrt(shown.size() * rows.size()) / extent.y());
    exaggeration = row.size() > 1 ? 1 : std::ceil(min_height / (scale * extent.y()));
    const double width = std::round(scale * extent.x());
    const double height = std::round(exaggeration * scale * extent.y());
    double left = left_margin;
    for (const Section& section : row) {
      for (const Vector& conductivity : shown) {
        const std::string kind = shown.size() == 1               ? ""
                                 : &conductivity == shown.data() ? "True"
                                                                 : "Recovered";
        plots.push_back({&section, &conductivity});
        plots.back().horizontal = {section.low.x(), section.high.x(), left, left + width,
                                   section.horizontal_label};
        plots.back().vertical = {section.low.y(), section.high.y(), top + height, top,
                                 section.vertical_label};
        plots.back().caption =
            kind + (kind.empty() || section.caption.empty() ? "" : ", ") + section.caption;
        right = std::max(right, left + width);
        left += std::round(width + left_margin);
      }
    }
    top += height + row_gap;
  }
  const double bottom = top - row_gap;
  const Axis colours = resistivity_axis(shown, left_margin + std::round((right - left_margin) / 2));
  Figure figure(static_cast<int>(right + 40), static_cast<int>(bottom + 135));
  for (const Plot& plot : plots) {
    draw_plot(figure, plot, colours);
  }
  draw_colour_bar(figure, colours, bottom + 62);
  figure.text(exaggeration > 1 ? fmt::format("{}   (heights × {})", title, exaggeration) : title,
              {left_margin, top_margin - 12}, {0, 1});
  return figure.png();
}

}  // namespace ohmlens
