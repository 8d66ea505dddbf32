#pragma once

#include "ohmlens/solver/hessian_sampling.h"
#include "ohmlens/solver/minimize.h"
#include "ohmlens/solver/penalty.h"

namespace ohmlens {

// Both minimize F + r for a convex F, and stop on R(x) = (x - prox(x - t g)) / t with t = 1 / L.
// Where the objective has a diagonal D of its Hessian, t is a multiple of D^-1 instead.

struct ProximalNewtonOptions {
  Penalty penalty = {};
  HessianSampling sampling = {};
  int max_inner_iterations = 500;
};

/// Minimizes the quadratic model plus r by FISTA, until its residual is min(0.1, |R| / |R_0|) times
/// the outer one; then Armijo's search.
Summary proximal_newton(const Objective& objective, Vector& x,
                        const ProximalNewtonOptions& options = {}, const Controls& controls = {});

struct SemismoothNewtonOptions {
  Penalty penalty = {};
  HessianSampling sampling = {.fraction = 1};
  int max_cg_iterations = 250;
  /// mu = min(max_shift, |R|) is added to the Hessian of the free coordinates.
  double max_shift = 1e-3;
  /// CG ends at this relative residual. With 0 it is min(0.1, sqrt(|R| / |R_0|)).
  double forcing = 0;
};

/// Newton's method on R(x) = 0. A step is kept if |R| falls below 0.9 of its lowest value so far.
/// Otherwise a proximal gradient step is taken, and then what Newton's step from there gains within
/// the same signs and bounds.
Summary semismooth_newton(const Objective& objective, Vector& x,
                          const SemismoothNewtonOptions& options = {},
                          const Controls& controls = {});

}  // namespace ohmlens
