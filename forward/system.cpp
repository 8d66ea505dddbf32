#include "ohmlens/forward/system.h"

#include "ohmlens/base/parallel.h"
#include "ohmlens/forward/device_model.h"

namespace ohmlens {

System::System(ForwardModel model, const Vector& conductivity)
    : model_(std::move(model)),
      conductivity_(conductivity),
      solvers_(model_.discretization().n_wavenumbers()) {
  for_each_wavenumber([&](Index k) { solvers_[k] = model_.solver(k, conductivity); });
}

void System::for_each_wavenumber(const std::function<void(Index)>& task) const {
  if (model_.solver_kind() == SolverKind::direct && model_.on_device() == nullptr &&
      model_.ranks().size() == 1) {
    parallel_for(std::ssize(solvers_), task);
    return;
  }
  for (Index k = 0; k < std::ssize(solvers_); ++k) {  // PETSc, MPI and a device are not for threads
    task(k);
  }
}

Fields System::fields(const SparseMatrix& currents) const {
  const SparseMatrix loads = model_.discretization().electrodes * currents;
  return solve(currents.cols(), [&](Index, Block& block) { block.matrix() += loads; });
}

std::vector<DeviceBlock> System::fields_on_device(const SparseMatrix& currents) const {
  std::vector<DeviceBlock> fields;
  for (const std::unique_ptr<LinearSolver>& solver : solvers_) {
    solver->solve(fields.emplace_back(model_.on_device()->loads(currents)));
  }
  return fields;
}

Matrix System::potentials(const SparseMatrix& currents) const {
  const Discretization& patches = model_.discretization();
  std::vector<Matrix> terms(solvers_.size());
  for_each_wavenumber([&](Index k) {
    terms[k] = patches.weights[k] * solvers_[k]->potentials(patches.electrodes, currents);
  });
  for (std::size_t k = 1; k < terms.size(); ++k) {
    terms[0] += terms[k];
  }
  return model_.ranks().summed(std::move(terms[0]));
}

Fields System::solve(Index n_sources, const std::function<void(Index, Block&)>& load) const {
  Fields fields(solvers_.size());
  for_each_wavenumber([&](Index k) {
    fields[k] = Block(model_.discretization().n_unknowns, n_sources);
    load(k, fields[k]);
    solvers_[k]->solve(fields[k]);
  });
  return fields;
}

}  // namespace ohmlens
