#pragma once

#include <optional>

#include "ohmlens/forward/forward_model.h"
#include "ohmlens/survey/protocol.h"

namespace ohmlens {

/// What an inversion keeps of the sensitivities.
enum class Storage {
  coarse_jacobian,  // of the coarse model, compressed
  dense_jacobian,
  sparse_jacobian,  // without the entries that hardly matter to a reading
  fields,           // of all sources and receivers
  nothing           // products cost solves, so sources are sampled
};

struct MemoryPlan {
  Storage storage = Storage::nothing;
  Index max_fields = std::numeric_limits<int>::max();  // of sources, at one time
  double bytes = 0;                                    // the expected peak on each rank
  double device_bytes = 0;
};

/// The fastest way within `max_bytes` on each rank; if there is none, the leanest. One who
/// `wants_jacobian`, for products with whole matrices, gets it wherever it fits. On a device that
/// one gets it or an InputError.
MemoryPlan plan_memory(const ForwardModel& model, const Protocol& protocol,
                       double max_bytes = infinity, bool wants_jacobian = false);

/// For steps on the model's coarse one. None if it has none, or if that does not fit.
std::optional<MemoryPlan> plan_coarse_steps(const ForwardModel& model, const Protocol& protocol,
                                            double max_bytes = infinity);

/// For the user.
std::string describe(const MemoryPlan& plan, Index n_electrodes);

}  // namespace ohmlens
