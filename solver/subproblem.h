#pragma once

#include "ohmlens/base/dense.h"
#include "ohmlens/solver/lanczos.h"

namespace ohmlens {

/// What keeps the step of a model g's + s'Hs / 2 short: |s| <= radius, or a term (sigma / 3) |s|^3.
struct Restraint {
  double radius = infinity;
  double sigma = 0;
};

struct ModelStep {
  Vector s;
  double value;  // of the model, with its cubic term
};

/// The global minimum for an H given by its spectrum: s = -(H + lambda I)^-1 g with H + lambda I
/// positive semi-definite, completed along the lowest eigenvector where g is orthogonal to it.
ModelStep minimize_model(const Spectrum& hessian, const Vector& gradient,
                         const Restraint& restraint);

/// The same over a Krylov space of g, which grows as needed and serves any number of restraints.
class KrylovModel {
 public:
  KrylovModel(const LinearMap& hessian, const Vector& gradient, int max_iterations);

  /// Until the model's gradient is at most tolerance min(1, |s|) |g|. An `escape` direction of
  /// negative curvature joins the space, since no Krylov space of g need hold it.
  ModelStep minimize(const Restraint& restraint, double tolerance, const Vector& escape = {});

 private:
  LinearMap hessian_;
  double gradient_norm_;
  int max_iterations_;
  Lanczos lanczos_;
};

}  // namespace ohmlens
