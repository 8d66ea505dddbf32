#pragma once

#include "ohmlens/forward/forward_model.h"
#include "ohmlens/survey/observations.h"
#include "ohmlens/survey/protocol.h"

namespace ohmlens {

/// A tank of one conductivity, fitted to readings along with what else is unknown about it.
struct UniformTank {
  Vector x;           // log conductivity of the cells, and then of the contacts
  Protocol protocol;  // as the instrument really applies it
  Vector predicted;
  double misfit;     // |predicted - observed| / |observed|, over the readings used
  bool is_reversed;  // the voltages have the opposite sign to the measurement patterns
};

/// The model's last parameters are the contacts of its electrodes. If it `calibrates`, it also fits
/// the amplitude of each pattern and the gain of each channel. A channel measures its electrode
/// against the one that takes the current back, or else against the mean of all.
UniformTank fit_uniform_tank(const ForwardModel& model, const Protocol& protocol,
                             const Observations& data, bool calibrates = false);

}  // namespace ohmlens
