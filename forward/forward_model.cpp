#include "ohmlens/forward/forward_model.h"

#include <algorithm>

#include "ohmlens/forward/petsc_solver.h"
#include "ohmlens/forward/ranks.h"

namespace ohmlens {

ForwardModel::ForwardModel(Discretization discretization, const SolverOptions& options)
    : discretization_(std::move(discretization)),
      pattern_(pattern_of(discretization_)),
      analysis_(pattern_.lower) {
  using enum SolverKind;
  const auto fits = [&](SolverKind kind) { return bytes_of(kind) < options.max_bytes; };
  kind_ = options.kind.value_or(fits(direct) || bytes_of(direct) < bytes_of(hypre) ? direct
                                : n_ranks() > 1 && fits(mumps)                     ? mumps
                                                                                   : hypre);
}

double ForwardModel::bytes_of(SolverKind kind) const {
  const Index n_wavenumbers = discretization_.n_wavenumbers();
  const double matrix = 24.0 * pattern_.lower.nonZeros();
  if (kind == SolverKind::direct) {
    return analysis_.factor_bytes() * std::ceil(1.0 * n_wavenumbers / n_ranks());
  }
  const double shared =
      kind == SolverKind::mumps ? 14 * analysis_.factor_entries() + matrix : 3 * matrix;
  return 3 * matrix + n_wavenumbers * shared / n_ranks();
}

std::unique_ptr<LinearSolver> ForwardModel::solver(Index k, const Vector& conductivity) const {
  const Discretization& patches = discretization_;
  Vector values = Vector::Zero(pattern_.lower.nonZeros() + 1);
  for (Index p = 0; p < patches.n_parameters(); ++p) {
    const int end = patches.first_entry[patches.first_row[p + 1]];
    for (int entry = patches.first_entry[patches.first_row[p]]; entry < end; ++entry) {
      values[pattern_.places[entry]] += conductivity[p] * patches.entry_values(entry, k);
    }
  }
  return kind_ == SolverKind::direct ? analysis_.factorize(values, counts_)
                                     : petsc_solver(kind_, pattern_.lower, values, counts_);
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

}  // namespace ohmlens
