#pragma once

#include <memory>
#include <optional>

#include "ohmlens/base/types.h"
#include "ohmlens/device/placed_vector.h"
#include "ohmlens/solver/sample.h"

namespace ohmlens {

enum class Curvature {
  hessian,
  gauss_newton,      // J' f''(h) J for F = f(h(x)) with a convex f
  fisher,            // the mean outer product of the terms' gradients, with labels from the model
  empirical_fisher,  // the same with the observed labels
  upper_bound        // A + phi'' for F = q + sum phi_j(x_j) with q'' <= A everywhere
};

/// The mean of some terms at one x. It computes on demand, remembers, and may outlive its Point.
/// A regularizer belongs to every sample in full.
class Evaluation {
 public:
  virtual ~Evaluation() = default;
  virtual double value() = 0;
  virtual const Vector& gradient() = 0;
  /// The curvature matrix times v.
  virtual Vector apply(Curvature curvature, const Vector& v) = 0;

  // The rest is optional. The first two are built on `apply` unless a faster way is given.
  virtual Matrix apply_to_columns(Curvature curvature, const Matrix& columns);
  virtual Matrix submatrix(Curvature curvature, const Coordinates& coordinates);
  /// `apply` for vectors that stay on a device, if the terms are on one. It must not outlive them.
  virtual DeviceMap on_device(Curvature /*curvature*/) { return {}; }
  /// For scaling; empty where it would cost much more than a gradient.
  virtual Vector diagonal(Curvature /*curvature*/) { return {}; }
  /// The gradient and the diagonal, left on a device if they are computed there.
  virtual PlacedVector placed_gradient() { return PlacedVector::view_of(gradient()); }
  virtual PlacedVector placed_diagonal(Curvature curvature) { return diagonal(curvature); }
  /// For each term, a bound on the norm of its Hessian without the regularizer. A LinearModel has
  /// them.
  virtual Vector term_curvatures() { return {}; }
};

/// What depends on x alone and is shared by all samples, such as a factorization.
class Point {
 public:
  virtual ~Point() = default;
  /// An unbiased estimate of `exact()`.
  virtual std::unique_ptr<Evaluation> on(const Sample& sample) const = 0;
  virtual std::unique_ptr<Evaluation> exact() const = 0;
};

/// A mean of terms. It must outlive its points and evaluations.
class Objective {
 public:
  virtual ~Objective() = default;
  /// Null outside the domain: a line search then shortens its step.
  virtual std::unique_ptr<Point> at(const Vector& x) const = 0;
  /// The same, without bringing x back from the objective's device.
  virtual std::unique_ptr<Point> at_placed(const PlacedVector& x) const { return at(x.on_host()); }
  /// None for an endless stream of random terms.
  virtual std::optional<std::size_t> n_terms() const = 0;
  virtual bool provides(Curvature curvature) const = 0;
  /// Spent so far, in the objective's own unit, such as right-hand sides solved.
  virtual double work() const = 0;
  /// Where its evaluations run; null for the CPU.
  virtual const Device* device() const { return nullptr; }
};

}  // namespace ohmlens
