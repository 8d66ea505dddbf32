#pragma once

#include "ohmlens/solver/hessian_sampling.h"
#include "ohmlens/solver/minimize.h"

namespace ohmlens {

// F and g are exact, and the Hessian is sampled (Xu, Roosta and Mahoney). With rho the actual over
// the predicted decrease, the model is loosened by 2 if rho >= 0.8 and by 1.2 if rho >= 1e-4;
// otherwise it is tightened by 2 and tried again on the same sample.

struct NonConvexOptions {
  HessianSampling sampling = {};
  /// The Hessian, or a Gauss-Newton matrix, which sees no saddle.
  Curvature curvature = Curvature::hessian;
  int max_inner_iterations = 250;
  /// eps_H: a run ends only where lambda_min(H_S) >= -eps_H, and otherwise follows that
  /// eigenvector. With 0 it is the square root of the gradient's tolerance eps_g.
  double curvature_tolerance = 0;
};

struct TrustRegionOptions {
  NonConvexOptions model = {};
  double first_radius = 1;
};

/// Minimizes g's + s'H_S s / 2 over |s| <= radius by Steihaug's CG, and by Lanczos at a saddle.
Summary trust_region(const Objective& objective, Vector& x, const TrustRegionOptions& options = {},
                     const Controls& controls = {});

struct ArcOptions {
  NonConvexOptions model = {};
  double first_sigma = 1;
};

/// Adaptive cubic regularization: minimizes g's + s'H_S s / 2 + (sigma / 3) |s|^3 by Lanczos.
Summary arc(const Objective& objective, Vector& x, const ArcOptions& options = {},
            const Controls& controls = {});

}  // namespace ohmlens
