#pragma once

#include "ohmlens/forward/resources.h"
#include "ohmlens/inverse/data/misfit.h"
#include "ohmlens/inverse/prior/prior_model.h"
#include "ohmlens/survey/quality/readings.h"

namespace ohmlens {

/// What a method is given: one set of readings, and all that it needs to fit them.
struct InverseProblem {
  const Readings& readings;
  const PriorModel& prior;
  const Domain& domain;
  const ForwardModel& forward;
  const Resources& resources;
  DataScale scale;
  std::uint64_t seed;
  const Site* site = nullptr;  // none for a tank

  MemoryPlan plan(bool wants_jacobian = false) const {
    return plan_memory(forward, *readings.protocol, resources.bytes_per_rank(), wants_jacobian);
  }
  std::optional<MemoryPlan> coarse_plan() const {
    return plan_coarse_steps(forward, *readings.protocol, resources.bytes_per_rank());
  }
};

}  // namespace ohmlens
