#pragma once

#include "ohmlens/inverse/imaging/conditioned_field.h"
#include "ohmlens/inverse/imaging/linear_readings.h"
#include "ohmlens/inverse/imaging/refit.h"
#include "ohmlens/inverse/inverse_problem.h"
#include "ohmlens/inverse/methods/fit.h"

namespace ohmlens {

/// The prior without training. The ground is a sum of independent parts: bodies, flat bodies,
/// layers and a fine texture. The evidence at a fit's Jacobian gives each its strength. The
/// change in a time step has one more part: the earlier change, times any factor.
class GroundMixture {
 public:
  /// The problem and the fit must outlive it.
  GroundMixture(const InverseProblem& problem, const Fit& fit);

  /// The posterior's mean at that Jacobian.
  const Vector& estimate() const { return estimate_; }
  /// Draws of its error, as columns. They are from before any sharpening; a change has none.
  const Matrix& errors() const { return errors_; }
  /// The sum of the parts, given any logs, with the estimate as its first guess.
  Belief belief() const;

  /// Lets each part expect its jumps where it has them in the estimate, and estimates again.
  /// Repeated, this leads towards the least total variation.
  void sharpen();

 private:
  struct Part {
    Covariance field;
    /// From the normal numbers behind its share of the estimate; empty if it never changes.
    std::function<Covariance(const Covariance&, const Vector& normals)> sharpened;
    double usual = 1;  // the factor on the field, before the evidence is heard
  };

  void add_parts();
  void turn_to_a_change();
  void add_up();
  void solve();

  const InverseProblem& problem_;
  const Fit& fit_;
  const Vector& origin_;  // the reference without any logs
  std::vector<Part> parts_;
  std::optional<ConditionedField> sum_;
  Vector strengths_;  // factors on their variances
  double weight_;     // of the prior, at least
  double used_weight_ = missing;
  Vector estimate_;
  Matrix errors_;
};

}  // namespace ohmlens
