#pragma once

#include <memory>

#include "ohmlens/forward/cholesky.h"
#include "ohmlens/forward/discretization.h"

namespace ohmlens {

/// Potentials at all unknowns: a block for each wavenumber, a column for each source.
using Fields = std::vector<Block>;

/// What all conductivities on one discretization share: its pattern, analysis and counts.
class ForwardModel {
 public:
  explicit ForwardModel(Discretization discretization);

  /// With the unknowns numbered in the order of elimination.
  const Discretization& discretization() const { return discretization_; }
  const SolveCounts& counts() const { return counts_; }
  /// Assembles A_k(conductivity) from the patches and sets up its solver.
  std::unique_ptr<LinearSolver> solver(Index k, const Vector& conductivity) const;
  /// Electrodes x sources, summed over the wavenumbers.
  Matrix electrode_potentials(const Fields& fields) const;

 private:
  Discretization discretization_;
  std::vector<int>
      places_;  // of each patch entry in the upper triangle; below it, one past the end
  Index n_entries_;
  std::unique_ptr<CholeskyAnalysis> analysis_;
  mutable SolveCounts counts_;
};

/// The factorized matrices of one conductivity model. The forward model must outlive it.
class System {
 public:
  /// One conductivity in S/m for each parameter.
  System(const ForwardModel& model, const Vector& conductivity);

  const ForwardModel& model() const { return model_; }
  /// For current patterns, electrodes x sources.
  Fields fields(const SparseMatrix& currents) const;
  /// For the right-hand sides that load(k, block) adds to a block of zeros.
  Fields solve(Index n_sources, const std::function<void(Index, Block&)>& load) const;

 private:
  const ForwardModel& model_;
  std::vector<std::unique_ptr<LinearSolver>> solvers_;
};

}  // namespace ohmlens
