#include "ohmlens/forward/simulate.h"

#include "ohmlens/forward/superposition.h"

namespace ohmlens {

Vector simulate(const ForwardModel& model, const Protocol& protocol, const Vector& conductivity) {
  const Discretization& discretization = model.discretization();
  const Superposition superposition(protocol, span_of(protocol.currents));
  const SparseMatrix& sources = superposition.sources();
  const System system(model, conductivity);
  const Index sources_per_block = discretization.n_wavenumbers() > 1 ? 32 : 128;
  Matrix potentials(discretization.electrodes.cols(), sources.cols());
  for (Index first = 0; first < sources.cols(); first += sources_per_block) {
    const Index count = std::min(sources_per_block, sources.cols() - first);
    potentials.middleCols(first, count) =
        model.electrode_potentials(system.fields(sources.middleCols(first, count)));
  }
  return superposition.readings(potentials);
}

}  // namespace ohmlens
