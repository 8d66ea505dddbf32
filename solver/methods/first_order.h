#pragma once

#include "ohmlens/solver/epochs.h"

namespace ohmlens {

/// Steepest descent. Armijo's search starts from twice the last step length.
Summary gradient_descent(const Objective& objective, Vector& x, const Controls& controls = {});

/// Nesterov's acceleration. L is found by backtracking, and the momentum restarts when a step
/// goes against the gradient (O'Donoghue and Candes).
Summary nesterov(const Objective& objective, Vector& x, const Controls& controls = {});

struct SgdOptions {
  Schedule schedule = {};
  double momentum = 0;
};

Summary sgd(const Objective& objective, Vector& x, const SgdOptions& options = {},
            const Controls& controls = {});

/// Johnson and Zhang. The last iterate of an epoch is the next anchor.
Summary svrg(const Objective& objective, Vector& x, const Schedule& schedule = {},
             const Controls& controls = {});

struct AdamOptions {
  Schedule schedule = {};
  double beta1 = 0.9;
  double beta2 = 0.999;
  double epsilon = 1e-8;
};

/// Kingma and Ba.
Summary adam(const Objective& objective, Vector& x, const AdamOptions& options = {},
             const Controls& controls = {});

}  // namespace ohmlens
