#pragma once

#include "ohmlens/forward/sensitivity/response.h"

namespace ohmlens {

/// What a fit has learnt of the coarse model's errors.
struct Calibration {
  // The readings of both models where they were last compared; empty before that.
  Vector coarse;
  Vector exact;
  bool is_present = false;  // that was at the present conductivities
  int n_checks = 0;         // solves of the exact model so far
  bool is_given_up = false;

  /// For other conductivities.
  Calibration carried_on() const { return {coarse, exact, false, n_checks, is_given_up}; }
  bool fits(Index n_readings) const {
    return coarse.size() == exact.size() &&
           (exact.size() == n_readings || (exact.size() == 0 && !is_present));
  }
};

/// A response of the coarse model, with each reading scaled as the exact model has last shown. Its
/// Jacobian stays the coarse one, even when `check` has made its readings exact.
class CalibratedResponse : public Response {
 public:
  /// `coarse` is the response of the exact model's coarse one.
  CalibratedResponse(ForwardModel model, const Protocol& protocol, Vector conductivity,
                     std::shared_ptr<Response> coarse, Calibration calibration);

  const Calibration& calibration() const { return calibration_; }
  /// Solves the exact model.
  void check();
  /// How far the readings may be off, by how far they have moved since the last check.
  Vector doubts() const;

  const Vector& readings() const override { return readings_; }
  Vector jacobian_times(const Vector& v) override {
    return gains_.cwiseProduct(coarse_->jacobian_times(v));
  }
  Vector transpose_times(const Vector& w) override {
    return coarse_->transpose_times(gains_.cwiseProduct(w));
  }
  Matrix jacobian_times_columns(const Matrix& v) override {
    return gains_.asDiagonal() * coarse_->jacobian_times_columns(v);
  }
  Matrix transpose_times_columns(const Matrix& w) override {
    return coarse_->transpose_times_columns(gains_.asDiagonal() * w);
  }
  Vector normal_times(const Vector& weights, const Vector& v) override {
    return coarse_->normal_times(weights.cwiseProduct(gains_.cwiseAbs2()), v);
  }
  Vector hessian_times(const Vector& pulls, const Vector& weights, const Vector& v) override {
    return coarse_->hessian_times(pulls.cwiseProduct(gains_),
                                  weights.cwiseProduct(gains_.cwiseAbs2()), v);
  }
  Vector normal_diagonal(const Vector& weights) override {
    return coarse_->normal_diagonal(weights.cwiseProduct(gains_.cwiseAbs2()));
  }

 private:
  void calibrate();

  ForwardModel model_;
  const Protocol& protocol_;
  Vector conductivity_;
  std::shared_ptr<Response> coarse_;
  Calibration calibration_;
  Vector readings_;
  Vector gains_;
};

}  // namespace ohmlens
