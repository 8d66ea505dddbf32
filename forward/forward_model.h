#pragma once

#include <memory>
#include <optional>

#include "ohmlens/forward/cholesky.h"
#include "ohmlens/forward/patch_pattern.h"

namespace ohmlens {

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

}  // namespace ohmlens
