#include "ohmlens/forward/forward_model.h"

#include <algorithm>

#include "ohmlens/base/parallel.h"

namespace ohmlens {
namespace {

/// Calls visit(row unknown, column unknown) for each patch entry in turn.
template <class Visit>
void for_each_coupling(const Discretization& patches, const Visit& visit) {
  for (std::size_t row = 0; row < patches.row_unknown.size(); ++row) {
    for (int entry = patches.first_entry[row]; entry < patches.first_entry[row + 1]; ++entry) {
      visit(patches.row_unknown[row], patches.row_unknown[patches.entry_row[entry]]);
    }
  }
}

SparseMatrix upper_pattern(const Discretization& patches) {
  std::vector<Triplet> entries;
  entries.reserve(patches.entry_row.size());
  for_each_coupling(patches, [&](int row, int column) {
    if (row <= column) {
      entries.emplace_back(row, column, 1.0);
    }
  });
  return sparse_matrix(patches.n_unknowns, patches.n_unknowns, entries);
}

Discretization in_elimination_order(Discretization patches) {
  const std::vector<int> numbers = fill_reducing_numbers(upper_pattern(patches));
  for (int& unknown : patches.row_unknown) {
    unknown = numbers[unknown];
  }
  const Eigen::PermutationMatrix<Eigen::Dynamic> renumbering(
      Eigen::Map<const Eigen::VectorXi>(numbers.data(), patches.n_unknowns));
  patches.electrodes = renumbering * patches.electrodes;
  return patches;
}

}  // namespace

ForwardModel::ForwardModel(Discretization discretization)
    : discretization_(in_elimination_order(std::move(discretization))) {
  const SparseMatrix upper = upper_pattern(discretization_);
  n_entries_ = upper.nonZeros();
  const int* rows = upper.innerIndexPtr();
  const int* first = upper.outerIndexPtr();
  places_.reserve(discretization_.entry_row.size());
  for_each_coupling(discretization_, [&](int row, int column) {
    places_.push_back(row > column
                          ? n_entries_
                          : std::lower_bound(rows + first[column], rows + first[column + 1], row) -
                                rows);
  });
  analysis_ = std::make_unique<CholeskyAnalysis>(upper);
}

std::unique_ptr<LinearSolver> ForwardModel::solver(Index k, const Vector& conductivity) const {
  const Discretization& patches = discretization_;
  Vector values = Vector::Zero(n_entries_ + 1);
  for (Index p = 0; p < patches.n_parameters(); ++p) {
    const int end = patches.first_entry[patches.first_row[p + 1]];
    for (int entry = patches.first_entry[patches.first_row[p]]; entry < end; ++entry) {
      values[places_[entry]] += conductivity[p] * patches.entry_values(entry, k);
    }
  }
  return analysis_->factorize(values, counts_);
}

Matrix ForwardModel::electrode_potentials(const Fields& fields) const {
  const SparseMatrix& electrodes = discretization_.electrodes;
  RowMatrix potentials = RowMatrix::Zero(electrodes.cols(), fields[0].columns());
  for (Index k = 0; k < discretization_.n_wavenumbers(); ++k) {
    potentials.noalias() +=
        discretization_.weights[k] * (electrodes.transpose() * fields[k].matrix());
  }
  return potentials;
}

System::System(const ForwardModel& model, const Vector& conductivity)
    : model_(model), solvers_(model.discretization().n_wavenumbers()) {
  parallel_for(std::ssize(solvers_), [&](Index k) { solvers_[k] = model.solver(k, conductivity); });
}

Fields System::fields(const SparseMatrix& currents) const {
  const SparseMatrix loads = model_.discretization().electrodes * currents;
  return solve(currents.cols(), [&](Index, Block& block) { block.matrix() += loads; });
}

Fields System::solve(Index n_sources, const std::function<void(Index, Block&)>& load) const {
  Fields fields(solvers_.size());
  parallel_for(std::ssize(solvers_), [&](Index k) {
    fields[k] = Block(model_.discretization().n_unknowns, n_sources);
    load(k, fields[k]);
    solvers_[k]->solve(fields[k]);
  });
  return fields;
}

}  // namespace ohmlens
