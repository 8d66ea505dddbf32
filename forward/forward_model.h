#pragma once

#include <memory>
#include <optional>

#include "ohmlens/forward/cholesky.h"
#include "ohmlens/forward/patch_pattern.h"

namespace ohmlens {

/// Potentials at all unknowns: a block for each wavenumber, a column for each source.
using Fields = std::vector<Block>;

struct SolverOptions {
  /// If none: Cholesky where its factors fit, else MUMPS where they fit when shared, else hypre.
  std::optional<SolverKind> kind = SolverKind::direct;
  double max_bytes = infinity;  // on each rank
};

/// What all conductivities on one discretization share: its pattern, analysis and counts.
class ForwardModel {
 public:
  explicit ForwardModel(Discretization discretization, const SolverOptions& options = {});

  const Discretization& discretization() const { return discretization_; }
  SolveCounts& counts() const { return counts_; }
  SolverKind solver_kind() const { return kind_; }
  /// An estimate for the solvers of one System, on each rank.
  double solver_bytes() const { return bytes_of(kind_); }
  /// Assembles A_k(conductivity) from the patches and sets up its solver.
  std::unique_ptr<LinearSolver> solver(Index k, const Vector& conductivity) const;
  /// Electrodes x sources, summed over the wavenumbers.
  Matrix electrode_potentials(const Fields& fields) const;

 private:
  double bytes_of(SolverKind kind) const;

  Discretization discretization_;
  PatchPattern pattern_;
  CholeskyAnalysis analysis_;
  SolverKind kind_;
  mutable SolveCounts counts_;
};

/// The factorized matrices of one conductivity model. The forward model must outlive it.
///
/// MPI ranks take the wavenumbers in turn, and those with the same wavenumber share its sources.
/// With a solver of PETSc, all ranks work on every solve instead.
class System {
 public:
  /// One conductivity in S/m for each parameter.
  System(const ForwardModel& model, const Vector& conductivity);

  const ForwardModel& model() const { return model_; }
  const Vector& conductivity() const { return conductivity_; }
  /// For current patterns, electrodes x sources.
  Fields fields(const SparseMatrix& currents) const;
  /// The same at the electrodes alone: electrodes x sources, summed over the wavenumbers.
  Matrix potentials(const SparseMatrix& currents) const;
  /// For the right-hand sides that load(k, block) adds to a block of zeros.
  Fields solve(Index n_sources, const std::function<void(Index, Block&)>& load) const;

 private:
  void for_each_wavenumber(const std::function<void(Index)>& task) const;
  bool is_shared_out() const;
  /// The first and the count of the sources that this rank solves for at a wavenumber.
  std::pair<Index, Index> own_sources(Index k, Index n_sources) const;

  const ForwardModel& model_;
  Vector conductivity_;
  std::vector<std::unique_ptr<LinearSolver>> solvers_;  // null for those of other ranks
};

}  // namespace ohmlens
