#include "ohmlens/forward/linear/panels.h"

#include <algorithm>

namespace ohmlens {
namespace {

constexpr int max_panel_width = 192;

}  // namespace

Panels::Panels(std::span<const int> first_columns, std::span<const int> first_rows,
               std::span<const int> rows, int n_remaining)
    : rows_(rows.begin(), rows.end()) {
  for (std::size_t node = 0; node + 1 < first_columns.size(); ++node) {
    const int height = first_rows[node + 1] - first_rows[node];
    const auto add_columns = [&](int begin, int end) {  // within the supernode
      const int width = end - begin;
      const int n_cuts = (width + max_panel_width - 1) / max_panel_width;
      for (int cut = 0; cut < n_cuts; ++cut) {
        const int skipped = begin + width * cut / n_cuts;
        add({.width = begin + width * (cut + 1) / n_cuts - skipped,
             .height = height - skipped,
             .rows = first_rows[node] + skipped,
             .values = n_values_});
        n_values_ += Index{panels_.back().width} * panels_.back().height;
      }
    };
    const int width = first_columns[node + 1] - first_columns[node];
    const int n_inner = std::min(width, first_columns.back() - n_remaining - first_columns[node]);
    if (n_inner > 0) {
      add_columns(0, n_inner);
      n_eliminated_ = panels_.size();
    }
    add_columns(std::max(0, n_inner), width);
  }
  link();
}

void Panels::add(Panel panel) {
  panel.first = static_cast<int>(panel_of_.size());
  panel_of_.insert(panel_of_.end(), panel.width, static_cast<int>(panels_.size()));
  panels_.push_back(panel);
}

void Panels::link() {
  for (Panel& panel : panels_) {
    panel.parent = panel.height > panel.width ? panel_of_[rows_of(panel)[panel.width]] : -1;
  }
}

Panels Panels::pruned(std::span<const int> unknowns, std::vector<int>& numbers) const {
  std::vector<bool> is_kept(n_eliminated_);
  is_kept.resize(panels_.size(), true);
  for (const int unknown : unknowns) {
    for (int i = panel_of_[unknown]; i >= 0 && !is_kept[i]; i = panels_[i].parent) {
      is_kept[i] = true;
    }
  }
  Panels kept;
  numbers.assign(panel_of_.size(), -1);
  for (std::size_t i = 0; i < panels_.size(); ++i) {
    if (Panel panel = panels_[i]; is_kept[i]) {
      for (int column = 0; column < panel.width; ++column) {
        numbers[panel.first + column] = static_cast<int>(kept.n_columns()) + column;
      }
      const std::span<const int> rows = rows_of(panel);
      panel.rows = std::ssize(kept.rows_);
      kept.rows_.insert(kept.rows_.end(), rows.begin(), rows.end());
      kept.add(panel);
    }
  }
  for (int& row : kept.rows_) {
    row = numbers[row];
  }
  kept.n_eliminated_ = kept.panels_.size() - remaining().size();
  kept.link();
  return kept;
}

}  // namespace ohmlens
