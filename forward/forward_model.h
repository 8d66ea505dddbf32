#pragma once

#include <memory>
#include <optional>

#include "ohmlens/device/device_map.h"
#include "ohmlens/forward/communicator.h"
#include "ohmlens/forward/elements/discretization.h"
#include "ohmlens/forward/linear/linear_solver.h"

namespace ohmlens {

class CellTree;
class DeviceModel;
class LayeredModel;

struct SolverChoice {
  /// If none: Cholesky where its factors fit, else MUMPS where they fit when shared, else hypre.
  std::optional<SolverKind> kind = SolverKind::direct;
  double max_bytes = infinity;  // on each rank
  /// Where to factorize and solve instead of the CPU; it needs one rank, and is always direct.
  const Device* device = nullptr;
};

/// What all conductivities on one discretization share: its pattern, analysis and counts. It is
/// cheap to copy, and copies share all of these.
class ForwardModel {
 public:
  explicit ForwardModel(Discretization discretization, const SolverChoice& choice = {});
  /// Of level layers, which need no mesh and no solver.
  explicit ForwardModel(std::shared_ptr<const LayeredModel> layers, const Communicator& ranks = {});

  /// The same with counts of its own, from zero.
  ForwardModel counted_apart() const;

  /// The same with a cheaper model, whose elements are the cells of the tree.
  ForwardModel with_coarse(ForwardModel coarse, std::shared_ptr<const CellTree> tree) const;
  /// Null if it has none.
  const ForwardModel* coarse() const { return coarse_.get(); }
  /// Null unless it is such a one.
  const CellTree* cell_tree() const { return cell_tree_.get(); }

  /// Empty for layers.
  const Discretization& discretization() const;
  /// Null unless it is of layers.
  const LayeredModel* layers() const { return layers_.get(); }
  Index n_parameters() const;
  const Communicator& ranks() const { return ranks_; }
  SolveCounts& counts() const { return *counts_; }
  /// A solve of the coarse model counts by its share of the unknowns.
  Tally cost() const;
  SolverKind solver_kind() const { return kind_; }
  /// Null on the CPU.
  const DeviceModel* on_device() const;
  // Estimates for the rank that needs most, so that all ranks make the same plans.
  double solver_bytes() const { return solver_bytes_; }  // of one System
  double field_bytes() const { return field_bytes_; }    // of one source
  double patch_bytes() const { return patch_bytes_; }

  /// Assembles A_k(conductivity) from the patches and sets up its solver.
  std::unique_ptr<LinearSolver> solver(Index k, const Vector& conductivity) const;

  /// Electrodes x sources, summed over the wavenumbers.
  Matrix electrode_potentials(const Fields& fields) const;

 private:
  struct Analysis;
  double bytes_of(SolverKind kind) const;

  std::shared_ptr<const Analysis> analysis_;
  std::shared_ptr<const LayeredModel> layers_;
  std::shared_ptr<SolveCounts> counts_ = std::make_shared<SolveCounts>();
  Communicator ranks_;
  SolverKind kind_;
  double solver_bytes_ = 0;
  double field_bytes_ = 0;
  double patch_bytes_ = 0;
  std::shared_ptr<const ForwardModel> coarse_;
  std::shared_ptr<const CellTree> cell_tree_;
};

}  // namespace ohmlens
