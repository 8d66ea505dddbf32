#pragma once

#include "ohmlens/forward/sensitivity/response.h"

namespace ohmlens {

/// What a fit has learnt of the coarse model.
struct Calibration {
  // The readings of both models where they were last compared; empty before that.
  Vector coarse;
  Vector exact;
  bool is_present = false;  // that was at the present conductivities
  int n_checks = 0;         // solves of the exact model so far
  bool is_given_up = false;
  Vector anchor;                      // the conductivities at which the Jacobian was last formed
  std::weak_ptr<Response> at_anchor;  // which is made again if it is gone

  /// For other conductivities.
  Calibration carried_on() const {
    Calibration next = *this;
    next.is_present = false;
    return next;
  }
  bool fits(Index n_readings, Index n_parameters) const {
    return coarse.size() == exact.size() &&
           (exact.size() == n_readings || (exact.size() == 0 && !is_present)) &&
           (anchor.size() == 0 || (anchor.size() == n_parameters && anchor.minCoeff() > 0));
  }
  /// Whether the anchor's Jacobian still serves at these conductivities.
  bool is_anchored_near(const Vector& conductivity) const;
};

/// A response of the coarse model, with each reading scaled as the exact model has last shown. Its
/// derivatives of logarithms by logarithms are those of the coarse model at the anchor, even when
/// `check` has made its readings exact.
class CalibratedResponse : public Response {
 public:
  /// `at_anchor` is a response of the exact model's coarse one.
  CalibratedResponse(ForwardModel model, const Protocol& protocol, Vector conductivity,
                     std::shared_ptr<Response> at_anchor, Calibration calibration);

  const Calibration& calibration() const { return calibration_; }
  /// Solves the exact model.
  void check();
  /// How far the readings may be off, by how far they have moved since the last check.
  Vector doubts() const;

  const Vector& readings() const override { return readings_; }
  Vector jacobian_times(const Vector& v) override {
    return gains_.cwiseProduct(at_anchor_->jacobian_times(shrinkage_.cwiseProduct(v)));
  }
  Vector transpose_times(const Vector& w) override {
    return shrinkage_.cwiseProduct(at_anchor_->transpose_times(gains_.cwiseProduct(w)));
  }
  Matrix jacobian_times_columns(const Matrix& v) override {
    return gains_.asDiagonal() * at_anchor_->jacobian_times_columns(shrinkage_.asDiagonal() * v);
  }
  Matrix transpose_times_columns(const Matrix& w) override {
    Matrix pulls = at_anchor_->transpose_times_columns(gains_.asDiagonal() * w);
    pulls.array().colwise() *= shrinkage_.array();
    return pulls;
  }
  Vector normal_times(const Vector& weights, const Vector& v) override {
    return transpose_times(weights.cwiseProduct(jacobian_times(v)));
  }
  Vector hessian_times(const Vector& /*pulls*/, const Vector& /*weights*/,
                       const Vector& /*v*/) override {
    throw std::logic_error("the coarse model gives no Hessian");
  }
  Vector normal_diagonal(const Vector& weights) override {
    return shrinkage_.cwiseAbs2().cwiseProduct(
        at_anchor_->normal_diagonal(weights.cwiseProduct(gains_.cwiseAbs2())));
  }

 private:
  void calibrate();

  ForwardModel model_;
  const Protocol& protocol_;
  Vector conductivity_;
  std::shared_ptr<Response> at_anchor_;
  Calibration calibration_;
  Vector shrinkage_;  // the anchor over the conductivities
  Vector coarse_readings_;
  Vector readings_;
  Vector gains_;
};

}  // namespace ohmlens
