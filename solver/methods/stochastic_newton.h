#pragma once

#include "ohmlens/solver/minimize.h"
#include "ohmlens/solver/objective.h"

namespace ohmlens {

/// Kovalev, Mishchenko and Richtarik. Each f_i keeps its Taylor model at a point w_i of its own; x
/// minimizes their mean, and then some f_i move their w_i to x. Each f_i must be strongly convex.
struct StochasticNewtonOptions {
  /// The f_i are the means of so many random groups of terms, since each stores a d x d matrix.
  std::size_t n_groups = 20;
  std::size_t groups_per_step = 1;
};

/// Like Newton's method without a search, it needs a start close enough to the optimum.
Summary stochastic_newton(const Objective& objective, Vector& x,
                          const StochasticNewtonOptions& options = {},
                          const Controls& controls = {});

struct StochasticCubicNewtonOptions {
  StochasticNewtonOptions groups = {};
  /// Each model has a term (C / 6) |x - w_i|^3. With 0, C follows the largest error that the models
  /// have shown of late.
  double c = 0;
};

Summary stochastic_cubic_newton(const Objective& objective, Vector& x,
                                const StochasticCubicNewtonOptions& options = {},
                                const Controls& controls = {});

}  // namespace ohmlens
