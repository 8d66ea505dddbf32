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

}  // namespace

class CholeskyAnalysis::Solver : public LinearSolver {
 public:
  Solver(const CholeskyAnalysis& analysis, const Vector& values, SolveCounts& counts)
      : LinearSolver(counts),
        panels_(analysis.panels()),
        interface_(analysis.interface_),
        shared_(analysis.shared_.get()),
        factor_(analysis.factor(values)) {
    if (shared_ != nullptr) {
      shared_factor_ = shared_->factor(panels_, factor_);
      factor_.conservativeResize(panels_.remaining()[0].values);  // the rest is spent
    }
  }

 private:
  void solve_in_place(Block& block) const override { solve_on(panels_, block); }

  void solve_on(const Panels& panels, Block& block) const {
    if (shared_ == nullptr) {
      sweep(panels, factor_, block);
      return;
    }
    sweep(panels, factor_, block, {Sweep::down});
    Block shared = interface_.summed(block);
    sweep(shared_->panels(), shared_factor_, shared);
    interface_.hand_back(shared, block);
    sweep(panels, factor_, block, {Sweep::up});
  }

  /// This rank's term of E' A^-1 E, given its columns of E.
  Matrix form_of(const SparseMatrix& electrodes, const std::vector<int>& loaded) const {
    const InverseForm inner(panels_, factor_, electrodes * selection(electrodes.cols(), loaded));
    Matrix form = Matrix::Zero(electrodes.cols(), electrodes.cols());
    form(loaded, loaded) = inner.form;
    if (shared_ != nullptr) {
      Block own(inner.remainder.rows(), electrodes.cols());
      own.matrix()(Eigen::all, loaded) = inner.remainder;
      Block shared = interface_.summed(own);
      sweep(shared_->panels(), shared_factor_, shared, {Sweep::down});
      const auto [first, count] = interface_.ranks.share_of(interface_.size());
      const Matrix rows = shared.matrix().middleRows(first, count);
      form.noalias() += rows.transpose() * rows;
    }
    return form;
  }

  Matrix potentials(const SparseMatrix& electrodes, const SparseMatrix& currents) const override {
    const std::vector<int> loaded = loaded_columns(electrodes);
    const auto n_loaded = static_cast<Index>(interface_.ranks.sum(1.0 * loaded.size()));
    if (5 * currents.cols() > 4 * n_loaded) {
      count_solves(n_loaded);
      return form_of(electrodes, loaded) * currents;
    }
    const PrunedLoads pruned(panels_, electrodes);
    count_solves(currents.cols());
    return read_in_blocks(pruned.loads, currents,
                          [&](Block& block) { solve_on(pruned.panels, block); });
  }

  const Panels& panels_;
  const Interface& interface_;
  const InterfaceCholesky* shared_;
  Vector factor_;
  Vector shared_factor_;
};

CholeskyAnalysis::CholeskyAnalysis(const SparseMatrix& lower, Interface interface)
    : lower_(lower),
      interface_(std::move(interface)),
      pattern_(factor_pattern(lower, static_cast<int>(interface_.places.size()))),
      shared_(interface_.size() > 0 ? std::make_unique<InterfaceCholesky>(interface_) : nullptr) {}

double CholeskyAnalysis::factor_bytes() const {
  const Index n_shared = shared_ ? shared_->panels().n_values() : 0;
  return pattern_.panels ? 8.0 * (pattern_.panels->n_values() + n_shared + lower_.nonZeros())
                         : infinity;
}

const Panels& CholeskyAnalysis::panels() const {
  if (!pattern_.panels) {
    throw std::bad_alloc();
  }
  return *pattern_.panels;
}

std::unique_ptr<LinearSolver> CholeskyAnalysis::factorize(const Vector& values,
                                                          SolveCounts& counts) const {
  return std::make_unique<Solver>(*this, values, counts);
}

Vector CholeskyAnalysis::factor(const Vector& values) const {
  std::call_once(is_planned_, [&] { elimination_.emplace(panels()); });
  return elimination_.value().factor(lower_, values);
}

}  // namespace ohmlens
