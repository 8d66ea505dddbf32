#include "ohmlens/forward/linear/cholesky.h"

#include <new>

#include "ohmlens/forward/linear/inverse_form.h"
#include "ohmlens/forward/linear/sweeps.h"

namespace ohmlens {
namespace {

std::vector<int> loaded_columns(const SparseMatrix& loads) {
  std::vector<int> columns = first_numbers(loads.cols());
  std::erase_if(columns, [&](int column) { return loads.col(column).nonZeros() == 0; });
  return columns;
}

class CholeskySolver : public LinearSolver {
 public:
  CholeskySolver(const Panels& panels, Vector factor, SolveCounts& counts)
      : LinearSolver(counts), panels_(panels), factor_(std::move(factor)) {}

 private:
  void solve_in_place(Block& block) const override { sweep(panels_, factor_, block); }

  Matrix potentials(const SparseMatrix& electrodes, const SparseMatrix& currents) const override {
    const std::vector<int> loaded = loaded_columns(electrodes);
    if (5 * currents.cols() > 4 * std::ssize(loaded)) {
      count_solves(std::ssize(loaded));
      const SparseMatrix chosen = selection(electrodes.cols(), loaded);
      return chosen * (inverse_form(panels_, factor_, electrodes * chosen) *
                       SparseMatrix(chosen.transpose() * currents));
    }
    const PrunedLoads pruned(panels_, electrodes);
    count_solves(currents.cols());
    return read_in_blocks(pruned.loads, currents,
                          [&](Block& block) { sweep(pruned.panels, factor_, block); });
  }

  const Panels& panels_;
  Vector factor_;
};

}  // namespace

CholeskyAnalysis::CholeskyAnalysis(const SparseMatrix& lower)
    : lower_(lower), pattern_(factor_pattern(lower)) {}

double CholeskyAnalysis::factor_bytes() const {
  return pattern_.panels ? 8.0 * (pattern_.panels->n_values() + lower_.nonZeros()) : infinity;
}

const Panels& CholeskyAnalysis::panels() const {
  if (!pattern_.panels) {
    throw std::bad_alloc();
  }
  return *pattern_.panels;
}

std::unique_ptr<LinearSolver> CholeskyAnalysis::factorize(const Vector& values,
                                                          SolveCounts& counts) const {
  return std::make_unique<CholeskySolver>(panels(), factor(values), counts);
}

Vector CholeskyAnalysis::factor(const Vector& values) const {
  std::call_once(is_planned_, [&] { elimination_.emplace(panels()); });
  return elimination_.value().factor(lower_, values);
}

}  // namespace ohmlens
