#pragma once

#include "ohmlens/solver/minimize.h"
#include "ohmlens/solver/objective.h"
#include "ohmlens/solver/penalty.h"

namespace ohmlens {

// Each step works on `sketch_size` random coordinates. It pays for a whole gradient, so the default
// size makes the block of the Hessian cost about as much: 4 sqrt(d), and at most half of d.

struct RsnOptions {
  Index sketch_size = 0;
  bool is_gaussian = false;  // a Gaussian sketch S in place of coordinates
};

/// Randomized subspace Newton (Gower, Kovalev, Lieder and Richtarik): Armijo's search along
/// -S (S'HS)^-1 S'g.
Summary rsn(const Objective& objective, Vector& x, const RsnOptions& options = {},
            const Controls& controls = {});

/// The model has a term (C / 6) |h|^3. C doubles until the model bounds F from above, and halves
/// after each step.
struct SubspaceCubicOptions {
  Index sketch_size = 0;
  double first_c = 1;
};

/// Stochastic subspace cubic Newton (Hanzely, Doikov, Richtarik and Nesterov).
Summary sscn(const Objective& objective, Vector& x, const SubspaceCubicOptions& options = {},
             const Controls& controls = {});

struct BlockCubicOptions {
  SubspaceCubicOptions block = {};
  Penalty penalty = {};
};

/// Randomized block cubic Newton (Doikov and Richtarik) for q + sum phi_j(x_j) + r, whose model has
/// the objective's `upper_bound` in place of its Hessian.
Summary block_cubic_newton(const Objective& objective, Vector& x,
                           const BlockCubicOptions& options = {}, const Controls& controls = {});

}  // namespace ohmlens
