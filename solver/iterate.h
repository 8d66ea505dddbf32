#pragma once

#include <exception>

#include "ohmlens/solver/conjugate_gradient.h"
#include "ohmlens/solver/objective.h"

namespace ohmlens {

/// Ends a run, or a trial that can be taken back.
struct NotFinite : std::exception {};

template <class Values>
Values checked_finite(Values values) {
  if (!values.allFinite()) {
    throw NotFinite();
  }
  return values;
}

inline double checked_finite(double value) {
  return checked_finite(Eigen::Matrix<double, 1, 1>(value))[0];
}

/// An x with its Point and its exact Evaluation. Copies share them.
class Iterate {
 public:
  Iterate(const Objective& objective, Vector x) : Iterate(objective, PlacedVector(std::move(x))) {}
  Iterate(const Objective& objective, PlacedVector x);

  const Objective& objective() const { return *objective_; }
  const Vector& x() const { return x_.on_host(); }
  const PlacedVector& placed_x() const { return x_; }
  bool is_in_domain() const { return point_ != nullptr; }
  /// Infinite outside the domain, where the next four throw NotFinite.
  double value() const { return point_ ? exact()->value() : infinity; }
  const Vector& gradient() const { return exact()->gradient(); }
  PlacedVector placed_gradient() const { return exact()->placed_gradient(); }
  const std::shared_ptr<Evaluation>& exact() const;
  std::shared_ptr<Evaluation> on(const Sample& sample) const;
  Iterate moved(const Vector& step) const { return {*objective_, Vector(x() + step)}; }

 private:
  const Objective* objective_;
  PlacedVector x_;
  std::shared_ptr<Point> point_;
  std::shared_ptr<Evaluation> exact_;
};

/// F(to) - F(from). Where rounding would swamp that difference, it comes from the two gradients by
/// the trapezoid rule, so that searches keep working until the gradient itself is rounding.
double change_of_value(const Iterate& from, const Iterate& to);

/// v -> (C + shift I) v, which throws NotFinite. It keeps the evaluation alive.
LinearMap curvature_map(std::shared_ptr<Evaluation> terms, Curvature curvature, double shift = 0);

/// The matrix C + shift I of some terms, for CG.
struct CurvatureSystem {
  std::shared_ptr<Evaluation> terms;
  Curvature curvature = Curvature::hessian;
  double shift = 0;
  PlacedVector scales;  // a diagonal preconditioner, unless empty
  Vector is_free;       // unless empty, 0 for the coordinates to leave out, and else 1

  /// Newton's step for a gradient, on the terms' device if they have one. Throws NotFinite.
  BasicConjugateGradientResult<PlacedVector> step(const PlacedVector& gradient,
                                                  const ConjugateGradientOptions& options) const;
};

/// 1 / (diagonal + shift), with 1 for an entry that is not positive; empty without a diagonal.
Vector inverse_diagonal(Evaluation& terms, Curvature curvature, double shift = 0);

}  // namespace ohmlens
