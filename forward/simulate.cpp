#include "ohmlens/forward/simulate.h"

#include "ohmlens/base/parallel.h"
#include "ohmlens/forward/superposition.h"

namespace ohmlens {

Vector simulate(const ForwardModel& model, const Protocol& protocol, const Vector& conductivity) {
  constexpr Index sources_per_block = 32;
  const Discretization& discretization = model.discretization();
  const Superposition superposition(protocol, span_of(protocol.currents));
  const SparseMatrix loads = discretization.electrodes * superposition.sources();
  Matrix readings(std::ssize(protocol.readings), discretization.n_wavenumbers());
  parallel_for(readings.cols(), [&](Index k) {
    const auto solver = model.solver(k, conductivity);
    Matrix potentials(discretization.electrodes.cols(), loads.cols());
    parallel_ranges(loads.cols(), sources_per_block, [&](Index begin, Index end) {
      Block block(loads.rows(), end - begin);
      block.matrix() += loads.middleCols(begin, end - begin);
      solver->solve(block);
      potentials.middleCols(begin, end - begin) =
          discretization.electrodes.transpose() * block.matrix();
    });
    readings.col(k) = superposition.readings(potentials);
  });
  return readings * discretization.weights;
}

}  // namespace ohmlens
