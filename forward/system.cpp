#include "ohmlens/forward/system.h"

#include "ohmlens/base/parallel.h"
#include "ohmlens/forward/ranks.h"

namespace ohmlens {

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

std::pair<Index, Index> System::own_sources(Index k, Index n_sources) const {
  const Index count = std::ssize(solvers_);
  const Index n_sharers = is_shared_out() ? (n_ranks() - k + count - 1) / count : 1;
  if (n_sharers <= 1) {
    return {0, n_sources};
  }
  const Index first = n_sources * (rank() / count) / n_sharers;
  return {first, n_sources * (rank() / count + 1) / n_sharers - first};
}

Matrix System::potentials(const SparseMatrix& currents) const {
  const Discretization& patches = model_.discretization();
  const std::size_t before = model_.counts().solves;
  std::vector<Matrix> terms(solvers_.size());
  for_each_wavenumber([&](Index k) {
    terms[k].setZero(patches.electrodes.cols(), currents.cols());
    if (solvers_[k]) {
      const auto [first, count] = own_sources(k, currents.cols());
      terms[k].middleCols(first, count) =
          patches.weights[k] *
          solvers_[k]->potentials(patches.electrodes, currents.middleCols(first, count));
    }
  });
  for (std::size_t k = 1; k < terms.size(); ++k) {
    terms[0] += terms[k];
  }
  if (is_shared_out()) {
    sum_over_ranks({terms[0].data(), static_cast<std::size_t>(terms[0].size())});
  }
  model_.counts().solves = before + solvers_.size() * currents.cols();  // of all ranks
  return std::move(terms[0]);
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
    const auto [first, n_own] = own_sources(k, n_sources);
    if (n_own == n_sources) {
      solvers_[k]->solve(block);
      return;
    }
    Block own(n_unknowns, n_own);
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
