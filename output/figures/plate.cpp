#include "ohmlens/output/figures/plate.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <map>
#include <numeric>
#include <ranges>
#include <sstream>

#include "ohmlens/base/input_error.h"
#include "ohmlens/output/views/ground_probe.h"

namespace ohmlens {
namespace {

constexpr double row_width = 900;  // of the plots and the gaps between them, in pixels
constexpr double max_plot_height = 520;
constexpr double min_plot_height = 160;
constexpr double max_sheet_height = 16'000;
constexpr double left_margin = 90.5;  // half pixels keep thin lines sharp
constexpr double title_height = 70.5;
constexpr double column_gap = 24;
constexpr double row_gap = 92;
constexpr double unseen_opacity = 0.45;

struct Plot {
  const Panel* panel;
  Axis horizontal;
  Axis vertical;
};

Area placed(Area area, const Placement& pixel) {
  for (std::vector<Pixel>& loop : area) {
    std::ranges::transform(loop, loop.begin(), pixel);
  }
  return area;
}

void paint_cells(Figure& figure, const Panel& panel, const ColourBar& colours,
                 const Placement& pixel) {
  for (const auto& [cell, outline] :
       std::views::zip(panel.section->cells, panel.section->outlines)) {
    const double opacity = panel.fading != nullptr ? opacity_of(*panel.fading, cell) : 1;
    figure.fill(placed({outline}, pixel)[0],
                blend(paper, colours.at((*panel.values)[cell]), opacity));
  }
}

void paint_contours(Figure& figure, const Panel& panel, const ColourBar& colours,
                    const Placement& pixel) {
  const SectionImage& image = *panel.section->image;
  const auto scaled = [&](double value) {
    return colours.is_logarithmic() ? std::log(value) : value;
  };
  const Vector values = image.of(panel.values->unaryExpr(scaled));
  const Pixel low = panel.section->low;
  const Pixel high = panel.section->high;
  const Area frame =
      placed({{std::from_range, rectangle(low.x(), high.x(), low.y(), high.y())}}, pixel);
  figure.within(frame, [&] {
    figure.paint(frame, colours.of_band(0));
    for (const auto [band, level] : std::views::enumerate(colours.levels())) {
      figure.paint(placed(area_above(image.raster(), values, scaled(level)), pixel),
                   colours.of_band(band + 1));
    }
    if (panel.fading != nullptr) {
      const Area unseen = area_above(image.raster(), image.of(-visibility_of(*panel.fading)), 0);
      figure.paint(placed(unseen, pixel), paper, 1 - unseen_opacity);
    }
  });
}

void draw_marks(Figure& figure, const Panel& panel, const Placement& pixel) {
  for (const auto& [cell, outline] :
       std::views::zip(panel.section->cells, panel.section->outlines)) {
    if (panel.marks.size() > 0 && panel.marks[cell]) {
      const Pixel at =
          pixel(std::accumulate(outline.begin(), outline.end(), Pixel(0, 0)) / outline.size());
      figure.fill(std::array<Pixel, 4>{at + Pixel(2.5, 0), at + Pixel(0, 2.5), at - Pixel(2.5, 0),
                                       at - Pixel(0, 2.5)},
                  paper);
    }
  }
}

void draw_borehole(Figure& figure, const Section::Borehole& hole, const ColourBar& colours,
                   const Placement& pixel) {
  constexpr double half_width = 7;
  const std::vector<Pixel> places = placed({hole.places}, pixel)[0];
  const auto edge = [&](std::size_t below) {  // above that sample
    return below == 0               ? places.front().y() - 1
           : below == places.size() ? places.back().y() + 1
                                    : (places[below - 1].y() + places[below].y()) / 2;
  };
  const auto piece = [&](std::size_t first, std::size_t last, double rim) {
    const double x = places[0].x();
    return rectangle(x - half_width - rim, x + half_width + rim, edge(first) - rim,
                     edge(last) + rim);
  };
  figure.fill(piece(0, places.size(), 2), paper);
  for (std::size_t i = 0; i < places.size(); ++i) {
    figure.fill(piece(i, i + 1, 0), colours.at(hole.values[i]));
  }
  figure.stroke(piece(0, places.size(), 0));
}

/// On a white ground, so that it shows over dark colours too.
void draw_line(Figure& figure, const Section::Line& line, const Placement& pixel) {
  const auto are_joined = [](const Pixel& one, const Pixel& next) {
    return !(one + next).hasNaN();
  };
  for (const auto run : line.points | std::views::chunk_by(are_joined)) {
    if (run.size() > 1) {
      const std::vector points(std::from_range, run | std::views::transform(pixel));
      figure.stroke(points, paper, line.width + (line.is_dashed ? 0 : 1.6));
      figure.stroke(points, line.colour, line.width, line.is_dashed);
    }
  }
}

void draw_plot(Figure& figure, const Plot& plot, const ColourBar& colours) {
  const Panel& panel = *plot.panel;
  const Section& section = *panel.section;
  const Placement pixel = [&](const Pixel& point) {
    return Pixel(plot.horizontal.pixel(point.x()), plot.vertical.pixel(point.y()));
  };
  figure.clipped(pixel(section.low), pixel(section.high), [&] {
    const auto paint = [&] {
      paint_panel(figure, panel, colours, pixel);
      draw_marks(figure, panel, pixel);
    };
    section.window.empty() ? paint() : figure.within(placed({section.window}, pixel), paint);
    for (const Section::Line& line : section.lines) {
      draw_line(figure, line, pixel);
    }
    for (const Section::Borehole& hole : section.boreholes) {
      draw_borehole(figure, hole, colours, pixel);
    }
    const double width = plot.horizontal.last_pixel - plot.horizontal.first_pixel;
    for (const Pixel& electrode : section.electrodes) {
      figure.dot(pixel(electrode), std::clamp(0.2 * width / section.electrodes.size(), 0.8, 2.2));
    }
  });
  for (const auto& [text, place, anchor] : section.labels) {
    const Pixel size(8.0 * static_cast<double>(text.size()) + 4, 16);
    const Pixel corner =
        (pixel(place) - anchor.cwiseProduct(size))
            .cwiseMin(Pixel(plot.horizontal.last_pixel, plot.vertical.first_pixel) - size)
            .cwiseMax(Pixel(plot.horizontal.first_pixel, plot.vertical.last_pixel));
    figure.paint({{std::from_range, rectangle(corner.x(), corner.x() + size.x(), corner.y(),
                                              corner.y() + size.y())}},
                 paper, 0.8);
    figure.text(text, corner + size / 2, {0.5, 0.5}, false, text_size - 2);
  }
  draw_axes(figure, plot.horizontal, plot.vertical);
  const Pixel left(plot.horizontal.first_pixel, plot.vertical.last_pixel - 9);
  const Pixel right(plot.horizontal.last_pixel, left.y());
  const bool has_ends = !section.ends[0].empty();
  figure.text(section.ends[0], left, {0, 1});
  figure.text(section.ends[1], right, {1, 1});
  figure.text(panel.caption, has_ends ? (left + right) / 2 : left, {has_ends ? 0.5 : 0, 1});
}

/// Pixels per metre along both axes.
Pixel scale_of_row(const PanelRows& rows, std::size_t n_columns, double gap, bool is_upright,
                   std::optional<double> exaggeration) {
  Pixel extent = Pixel::Zero();
  for (const std::vector<Panel>& row : rows) {
    for (const Panel& panel : row) {
      if (panel.section->is_upright == is_upright) {
        extent = extent.cwiseMax(panel.section->high - panel.section->low);
      }
    }
  }
  const double width = (row_width + gap) / static_cast<double>(n_columns) - gap;
  const double stretch =
      is_upright ? exaggeration.value_or(std::ceil(min_plot_height / std::sqrt(n_columns) *
                                                   extent.x() / (width * extent.y())))
                 : 1;
  const double height = max_plot_height / std::sqrt(std::min<double>(rows.size(), 4));
  const double scale = std::min(width / extent.x(),
                                (exaggeration ? max_plot_height : height) / (stretch * extent.y()));
  return {scale, stretch * scale};
}

}  // namespace

double opacity_of(const Model& model, int cell) {
  return model.coverage[cell] < model.coverage_threshold ? unseen_opacity : 1;
}

void paint_panel(Figure& figure, const Panel& panel, const ColourBar& colours,
                 const Placement& pixel) {
  if (panel.shows_cells || !panel.section->image) {
    paint_cells(figure, panel, colours, pixel);
  } else {
    const Area area = placed(panel.section->image->area(), pixel);
    figure.within(area, [&] { paint_contours(figure, panel, colours, pixel); });
    for (const std::vector<Pixel>& edge : area) {
      figure.stroke(edge, {0.45, 0.45, 0.45}, 0.7);
    }
  }
}

std::vector<double> values_in(const PanelRows& rows) {
  std::vector<double> values;
  for (const Panel& panel : rows | std::views::join) {
    for (const int cell : panel.section->cells) {
      if (panel.fading == nullptr || opacity_of(*panel.fading, cell) == 1) {
        values.push_back((*panel.values)[cell]);
      }
    }
  }
  return values;
}

std::unique_ptr<Figure> lettered_sheet(double width, double bottom, const ColourBar& colours,
                                       const Lettering& lettering, Figure::Format format) {
  if (bottom > max_sheet_height) {
    throw InputError("so many panels make no figure; choose fewer, or write an animation");
  }
  constexpr double letter_width = 0.56;  // of the size
  constexpr double footnote_size = text_size - 2;
  std::vector<std::string> lines;
  std::istringstream words(lettering.footnote);
  for (std::string word; words >> word;) {
    if (lines.empty() ||
        letter_width * footnote_size * static_cast<double>(lines.back().size() + word.size()) >
            width - 80) {
      lines.push_back(word);
    } else {
      lines.back() += ' ' + word;
    }
  }
  const auto top_of = [&](std::size_t line) {
    return bottom + 142 + 18.0 * static_cast<double>(line);
  };
  std::unique_ptr<Figure> sheet =
      blank_figure(static_cast<int>(width), static_cast<int>(top_of(lines.size())), format);
  sheet->text(
      lettering.title, {width / 2, 16}, {0.5, 0}, false,
      std::min(title_size,
               (width - 40) / (letter_width * static_cast<double>(lettering.title.size() + 1))));
  colours.draw(*sheet, std::round(width / 2) + 0.5, bottom + 64, std::min(600.0, width - 120));
  for (std::size_t line = 0; line < lines.size(); ++line) {
    sheet->text(lines[line], {width / 2, top_of(line) - 4}, {0.5, 0}, false, footnote_size);
  }
  return sheet;
}

std::string plate_of(const PanelRows& rows, const ColourBar& colours, const Lettering& lettering,
                     Figure::Format format) {
  std::map<bool, std::size_t> n_columns;  // of the maps, and of the upright sections
  std::size_t n_digits = 0;
  for (const std::vector<Panel>& row : rows) {
    std::size_t& most = n_columns[row[0].section->is_upright];
    most = std::max(most, row.size());
    n_digits = std::max(n_digits, std::format("{:.0f}", row[0].section->high.y()).size());
  }
  const double margin = left_margin + (n_digits > 5 ? 20 : 0);  // for map coordinates
  Lettering whole = lettering;
  std::vector<Plot> plots;
  double top = title_height;
  double right = margin + 460;
  double exaggeration = 1;
  for (const std::vector<Panel>& row : rows) {
    const Section& first = *row[0].section;
    const bool shares_axis = std::ranges::all_of(row, [&](const Panel& panel) {
      return panel.section->low.y() == first.low.y() && panel.section->high.y() == first.high.y();
    });
    const double gap = shares_axis ? column_gap : margin;
    const Pixel scale = scale_of_row(rows, n_columns[first.is_upright], gap, first.is_upright,
                                     lettering.exaggeration);
    exaggeration = first.is_upright ? scale.y() / scale.x() : exaggeration;
    double left = margin;
    double tallest = 0;
    for (const Panel& panel : row) {
      const Section& section = *panel.section;
      const Pixel size = scale.cwiseProduct(section.high - section.low).array().round().max(1);
      plots.push_back(
          {&panel,
           {section.low.x(), section.high.x(), left, left + size.x(), section.horizontal_label},
           {section.low.y(), section.high.y(), top + size.y(), top, section.vertical_label}});
      plots.back().vertical.is_lettered = !shares_axis || left == margin;
      right = std::max(right, left + size.x());
      left += std::round(size.x() + gap);
      tallest = std::max(tallest, size.y());
    }
    top += tallest + row_gap;
  }
  for (const auto row : plots | std::views::chunk_by([](const Plot& one, const Plot& next) {
                          return one.vertical.last_pixel == next.vertical.last_pixel;
                        })) {
    const double shift = row[0].panel->section->is_upright
                             ? 0
                             : std::round((right - row.back().horizontal.last_pixel) / 2);
    for (Plot& plot : row) {
      plot.horizontal.first_pixel += shift;
      plot.horizontal.last_pixel += shift;
    }
  }
  if (std::abs(exaggeration - 1) > 1e-6) {
    whole.footnote += std::format("{}Vertical exaggeration {:.3g}.",
                                  whole.footnote.empty() ? "" : " ", exaggeration);
  }
  const std::unique_ptr<Figure> sheet =
      lettered_sheet(right + 40, top - row_gap, colours, whole, format);
  for (const Plot& plot : plots) {
    draw_plot(*sheet, plot, colours);
  }
  return sheet->bytes();
}

}  // namespace ohmlens
