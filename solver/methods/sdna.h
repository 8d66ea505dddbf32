#pragma once

#include "ohmlens/solver/minimize.h"
#include "ohmlens/solver/objective.h"

namespace ohmlens {

struct SdnaOptions {
  std::size_t batch_size = 16;  // 1 is SDCA
};

/// Stochastic dual Newton ascent (Qu, Richtarik, Takac and Fercoq), for a LinearModel with one
/// output and a ridge. It keeps duals alpha with x = A'alpha / (ridge n), and maximizes the dual
/// exactly over each batch of them. It starts from alpha = 0, whatever x holds. An iteration is an
/// epoch, and its `lower_bound` is the dual value.
Summary sdna(const Objective& objective, Vector& x, const SdnaOptions& options = {},
             const Controls& controls = {});

}  // namespace ohmlens
