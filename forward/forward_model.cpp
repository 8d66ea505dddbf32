#include "ohmlens/forward/forward_model.h"

#include <algorithm>

#include "ohmlens/base/parallel.h"
#include "ohmlens/forward/petsc_solver.h"
#include "ohmlens/forward/ranks.h"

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
  std::vector<std::vector<int>> columns(patches.n_unknowns);
  for_each_coupling(patches, [&](int column, int row) {
    if (row <= column) {
      columns[column].push_back(row);
    }
  });
  Index count = 0;
  for (std::vector<int>& rows : columns) {
    std::ranges::sort(rows);
    rows.erase(std::unique(rows.begin(), rows.end()), rows.end());
    count += std::ssize(rows);
  }
  SparseMatrix upper(patches.n_unknowns, patches.n_unknowns);
  upper.reserve(count);
  for (int column = 0; column < patches.n_unknowns; ++column) {
    upper.startVec(column);
    std::ranges::for_each(columns[column], [&](int row) { upper.insertBack(row, column) = 1; });
  }
  upper.finalize();
  return upper;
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

ForwardModel::ForwardModel(Discretization discretization, const SolverOptions& options)
    : discretization_(in_elimination_order(std::move(discretization))),
      upper_(upper_pattern(discretization_)) {
  const int* rows = upper_.innerIndexPtr();
  const int* first = upper_.outerIndexPtr();
  places_.reserve(discretization_.entry_row.size());
  for_each_coupling(discretization_, [&](int row, int column) {
    places_.push_back(row > column
                          ? upper_.nonZeros()
                          : std::lower_bound(rows + first[column], rows + first[column + 1], row) -
                                rows);
  });
  analysis_ = std::make_unique<CholeskyAnalysis>(upper_);
  using enum SolverKind;
  const auto fits = [&](SolverKind kind) { return bytes_of(kind) <= options.max_bytes; };
  kind_ = options.kind.value_or(fits(direct) || bytes_of(direct) < bytes_of(hypre) ? direct
                                : n_ranks() > 1 && fits(mumps)                     ? mumps
                                                                                   : hypre);
}

double ForwardModel::bytes_of(SolverKind kind) const {
  const Index n_wavenumbers = discretization_.n_wavenumbers();
  const double matrix = 24.0 * upper_.nonZeros();
  if (kind == SolverKind::direct) {
    return analysis_->factor_bytes() * std::ceil(1.0 * n_wavenumbers / n_ranks());
  }
  const double shared =
      kind == SolverKind::mumps ? 14 * analysis_->factor_entries() + matrix : 3 * matrix;
  return 3 * matrix + n_wavenumbers * shared / n_ranks();
}

std::unique_ptr<LinearSolver> ForwardModel::solver(Index k, const Vector& conductivity) const {
  const Discretization& patches = discretization_;
  Vector values = Vector::Zero(upper_.nonZeros() + 1);
  for (Index p = 0; p < patches.n_parameters(); ++p) {
    const int end = patches.first_entry[patches.first_row[p + 1]];
    for (int entry = patches.first_entry[patches.first_row[p]]; entry < end; ++entry) {
      values[places_[entry]] += conductivity[p] * patches.entry_values(entry, k);
    }
  }
  return kind_ == SolverKind::direct ? analysis_->factorize(values, counts_)
                                     : petsc_solver(kind_, upper_, values, counts_);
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
    : model_(model), conductivity_(conductivity), solvers_(model.discretization().n_wavenumbers()) {
  const Index count = std::ssize(solvers_);
  const std::size_t before = model.counts().factorizations;
  for_each_wavenumber([&](Index k) {
    if (!is_shared_out() || k % n_ranks() == rank() % count) {
      solvers_[k] = model.solver(k, conductivity);
    }
  });
  model.counts().factorizations = before + count;  // of all ranks
}

bool System::is_shared_out() const {
  return n_ranks() > 1 && model_.solver_kind() == SolverKind::direct;
}

void System::for_each_wavenumber(const std::function<void(Index)>& task) const {
  if (model_.solver_kind() == SolverKind::direct) {
    parallel_for(std::ssize(solvers_), task);
    return;
  }
  for (Index k = 0; k < std::ssize(solvers_); ++k) {  // PETSc is not for threads
    task(k);
  }
}

Fields System::fields(const SparseMatrix& currents) const {
  const SparseMatrix loads = model_.discretization().electrodes * currents;
  return solve(currents.cols(), [&](Index, Block& block) { block.matrix() += loads; });
}

Fields System::solve(Index n_sources, const std::function<void(Index, Block&)>& load) const {
  Fields fields(solvers_.size());
  const Index count = std::ssize(solvers_);
  const Index n_unknowns = model_.discretization().n_unknowns;
  const std::size_t before = model_.counts().solves;
  for_each_wavenumber([&](Index k) {
    Block& block = fields[k] = Block(n_unknowns, n_sources);
    if (!solvers_[k]) {
      return;
    }
    load(k, block);
    const Index n_sharers =
        is_shared_out() ? std::max<Index>(1, (n_ranks() - k + count - 1) / count) : 1;
    if (n_sharers == 1) {
      solvers_[k]->solve(block);
      return;
    }
    const Index first = n_sources * (rank() / count) / n_sharers;
    Block own(n_unknowns, n_sources * (rank() / count + 1) / n_sharers - first);
    own.matrix() = block.matrix().middleCols(first, own.columns());
    solvers_[k]->solve(own);
    block.matrix().setZero();
    block.matrix().middleCols(first, own.columns()) = own.matrix();
  });
  for (Index k = 0; is_shared_out() && k < count; ++k) {
    sum_over_ranks(fields[k].values());
  }
  model_.counts().solves = before + count * n_sources;  // of all ranks
  return fields;
}

}  // namespace ohmlens
