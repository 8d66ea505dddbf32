#pragma once

#include "ohmlens/forward/forward_model.h"

namespace ohmlens {

/// The factorized matrices of one conductivity model. Each MPI rank has the loads and the fields of
/// its own unknowns.
class System {
 public:
  /// One conductivity in S/m for each parameter.
  System(ForwardModel model, const Vector& conductivity);

  const ForwardModel& model() const { return model_; }
  const Vector& conductivity() const { return conductivity_; }
  /// For current patterns, electrodes x sources.
  Fields fields(const SparseMatrix& currents) const;
  /// The same for a model on a device, where they stay.
  std::vector<DeviceBlock> fields_on_device(const SparseMatrix& currents) const;
  /// The same at the electrodes alone: electrodes x sources, summed over the wavenumbers.
  Matrix potentials(const SparseMatrix& currents) const;
  /// For the right-hand sides that load(k, block) adds to a block of zeros.
  Fields solve(Index n_sources, const std::function<void(Index, Block&)>& load) const;

 private:
  void for_each_wavenumber(const std::function<void(Index)>& task) const;

  ForwardModel model_;
  Vector conductivity_;
  std::vector<std::unique_ptr<LinearSolver>> solvers_;
};

}  // namespace ohmlens
