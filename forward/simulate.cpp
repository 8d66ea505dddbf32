#include "ohmlens/forward/simulate.h"

#include "ohmlens/forward/superposition.h"
#include "ohmlens/forward/system.h"

namespace ohmlens {

Vector simulate(const ForwardModel& model, const Protocol& protocol, const Vector& conductivity) {
  const Superposition superposition(protocol, span_of(protocol.currents));
  return superposition.readings(System(model, conductivity).potentials(superposition.sources()));
}

}  // namespace ohmlens
