#pragma once

#include "ohmlens/solver/descent.h"
#include "ohmlens/solver/hessian_sampling.h"
#include "ohmlens/solver/minimize.h"

namespace ohmlens {

struct NewtonOptions {
  HessianSampling sampling = {};
  LineSearch search = LineSearch::armijo;
  int max_cg_iterations = 250;
  /// CG ends at |H p + g| <= forcing |g|. With 0 it is min(0.5, sqrt |g|).
  double forcing = 0;
  /// Preconditions CG with the matrix's diagonal, where the objective has one.
  bool precondition = true;
};

/// Solves H_S p = -g by CG on a fresh sample S, then searches along p.
Summary newton_cg(const Objective& objective, Vector& x, const NewtonOptions& options = {},
                  const Controls& controls = {});

/// The mu of (G + mu I) p = -g. It adapts by 2/3 where the decrease is over 3/4 of that predicted,
/// and by 3/2 where it is under 1/4.
struct Damping {
  double first = 1;
  bool adapts = true;
};

struct GaussNewtonOptions {
  NewtonOptions newton = {};
  Damping damping = {};
};

/// Newton-CG with G = J' f''(h) J in place of the Hessian of F = f(h(x)).
Summary generalized_gauss_newton(const Objective& objective, Vector& x,
                                 const GaussNewtonOptions& options = {},
                                 const Controls& controls = {});

struct NaturalGradientOptions {
  bool is_empirical = false;
  NewtonOptions newton = {};
  Damping damping = {.first = 1e-4};
};

/// Newton-CG with the true or the empirical Fisher matrix.
Summary natural_gradient(const Objective& objective, Vector& x,
                         const NaturalGradientOptions& options = {}, const Controls& controls = {});

}  // namespace ohmlens
