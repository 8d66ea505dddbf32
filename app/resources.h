#pragma once

#include "ohmlens/app/run.h"
#include "ohmlens/forward/forward_model.h"
#include "ohmlens/inverse/memory_plan.h"

namespace ohmlens {

/// In bytes: Solver/Max memory, or else most of this rank's share of the machine.
double memory_per_rank(const Settings& settings);

/// Throws an InputError that says what to change, if so many bytes would not fit on a rank.
void require_room(const Settings& settings, double bytes);

/// Sets up the forward model with a solver that fits, and notes its size.
std::unique_ptr<ForwardModel> forward_model(Run& run, const Mesh& forward_mesh,
                                            const std::function<Discretization()>& discretize);

/// For the user.
std::string describe(const MemoryPlan& plan, Index n_electrodes);

/// The same for a tank, which in 2D is a slab of Tank/Height.
std::unique_ptr<ForwardModel> tank_model(Run& run, const Domain& domain);

}  // namespace ohmlens
