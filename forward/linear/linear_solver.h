#pragma once

#include <atomic>
#include <cstddef>
#include <functional>

#include "ohmlens/forward/linear/block.h"

namespace ohmlens {

struct DeviceBlock;

/// A solve is one right-hand side for one matrix, so in 2.5D a source costs one per wavenumber.
struct SolveCounts {
  std::atomic<std::size_t> factorizations = 0;
  std::atomic<std::size_t> solves = 0;
};

/// The counts at one moment.
struct Tally {
  std::size_t solves = 0;
  std::size_t factorizations = 0;

  static Tally of(const SolveCounts& counts) { return {counts.solves, counts.factorizations}; }
  Tally operator+(const Tally& more) const {
    return {solves + more.solves, factorizations + more.factorizations};
  }
  Tally operator-(const Tally& earlier) const {
    return {solves - earlier.solves, factorizations - earlier.factorizations};
  }
};

enum class SolverKind {
  direct,  // our own Cholesky factorization
  mumps,
  hypre,
  ml
};

/// The inverse of one matrix, set up on construction. All work on the PDE is counted here.
class LinearSolver {
 public:
  virtual ~LinearSolver() = default;

  /// Replaces the right-hand sides by the solutions.
  void solve(Block& block) const {
    counts_.solves += block.columns();
    solve_in_place(block);
  }

  /// The same for a solver on a device, without a copy.
  void solve(DeviceBlock& block) const;

  /// E' A^-1 E currents, where E holds the electrodes' loads. It costs less than whole fields.
  /// Each rank gets a term of it.
  virtual Matrix potentials(const SparseMatrix& electrodes, const SparseMatrix& currents) const;

 protected:
  static constexpr Index sources_per_block = 128;

  explicit LinearSolver(SolveCounts& counts) : counts_(counts) { ++counts.factorizations; }

  void count_solves(Index count) const { counts_.solves += count; }

  static Matrix read_in_blocks(const SparseMatrix& electrodes, const SparseMatrix& currents,
                               const std::function<void(Block&)>& solve);

 private:
  virtual void solve_in_place(Block& block) const = 0;
  virtual void solve_on_device(DeviceBlock& block) const;

  SolveCounts& counts_;
};

}  // namespace ohmlens
