#pragma once

#include <span>
#include <vector>

#include "ohmlens/base/types.h"

namespace ohmlens {

/// Consecutive columns of a Cholesky factor with one pattern, stored as a dense block by columns.
struct Panel {
  int first;  // column
  int width;
  int height;    // with the triangle on the diagonal
  int parent;    // the panel of the first row below that, or -1
  Index rows;    // where they start in the list of all
  Index values;  // the same
};

/// The pattern of a Cholesky factor.
class Panels {
 public:
  /// From the first column of each supernode, the start of its rows, and all rows. Wide supernodes
  /// are cut into several panels. The last `n_remaining` columns are not eliminated: their panels
  /// hold the Schur complement of all others.
  Panels(std::span<const int> first_columns, std::span<const int> first_rows,
         std::span<const int> rows, int n_remaining = 0);

  const std::vector<Panel>& all() const { return panels_; }
  std::span<const Panel> eliminated() const { return std::span(panels_).first(n_eliminated_); }
  std::span<const Panel> remaining() const { return std::span(panels_).subspan(n_eliminated_); }
  std::span<const int> rows_of(const Panel& panel) const {
    return std::span(rows_).subspan(panel.rows, panel.height);
  }
  int panel_of(int column) const { return panel_of_[column]; }
  Index n_columns() const { return std::ssize(panel_of_); }
  Index n_values() const { return n_values_; }

  /// Loads on the given unknowns, and the solution there, involve only the panels from theirs to
  /// the root. These and the remaining ones are kept, on the same values. `numbers` gets the new
  /// number of each unknown that is kept.
  Panels pruned(std::span<const int> unknowns, std::vector<int>& numbers) const;

 private:
  Panels() = default;
  void add(Panel panel);
  void link();

  std::vector<Panel> panels_;
  std::vector<int> rows_;
  std::vector<int> panel_of_;
  Index n_values_ = 0;
  std::size_t n_eliminated_ = 0;  // of the panels
};

}  // namespace ohmlens
