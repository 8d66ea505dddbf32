#include "ohmlens/forward/simulate.h"

#include "ohmlens/forward/layers/layered_model.h"
#include "ohmlens/forward/superposition.h"
#include "ohmlens/forward/system.h"

namespace ohmlens {

Vector simulate(const ForwardModel& model, const Protocol& protocol, const Vector& conductivity) {
  if (model.layers() != nullptr) {
    return model.layers()->response(protocol, conductivity)->readings();
  }
  const Superposition superposition(protocol, span_of(protocol.currents));
  return superposition.readings(System(model, conductivity).potentials(superposition.sources()));
}

Vector apparent_chargeabilities(const ForwardModel& model, const Protocol& protocol,
                                const Vector& conductivity, const Vector& chargeability,
                                const Vector& readings) {
  const Vector polarized =
      simulate(model, protocol, conductivity.array() * (1 - chargeability.array() / 1000));
  return 1000 * (1 - readings.array() / polarized.array());
}

}  // namespace ohmlens
