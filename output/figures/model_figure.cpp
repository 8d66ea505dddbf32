#include "ohmlens/output/figures/model_figure.h"

#include <ranges>

namespace ohmlens {

PanelRows panels_of(const Model& model, const Sections& sections, const Painting& painting) {
  PanelRows rows;
  for (const std::vector<Section>& row : sections) {
    const Pixel extent = row[0].high - row[0].low;
    const std::size_t per_row = row.size() > 1                  ? row.size()
                                : extent.x() < 1.5 * extent.y() ? 3
                                : painting.panels.size() > 4    ? 2
                                                                : 1;
    std::size_t count = 0;
    for (const auto& [name, values] : painting.panels) {
      const bool is_first = &values == &painting.panels[0].second;
      const bool is_truth = is_first && painting.starts_with_truth;
      for (const Section& section : row) {
        (count++ % per_row == 0 ? rows.emplace_back() : rows.back())
            .push_back(
                {&section, &values,
                 name + (name.empty() || section.caption.empty() ? "" : ", ") + section.caption,
                 painting.fades && !is_truth ? &model : nullptr, painting.shows_cells || is_truth,
                 is_first ? painting.marks : Eigen::ArrayX<bool>()});
      }
    }
  }
  return rows;
}

std::string model_figure(const Model& model, const Sections& sections, const Painting& painting,
                         const std::string& title, Figure::Format format) {
  const PanelRows rows = panels_of(model, sections, painting);
  return plate_of(rows, {values_in(rows), painting.scale, painting.label}, {title}, format);
}

}  // namespace ohmlens
