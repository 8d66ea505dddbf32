#include "ohmlens/forward/sensitivity/calibrated_response.h"

#include "ohmlens/forward/simulate.h"

namespace ohmlens {
namespace {

constexpr double never_zero = 1e-300;

/// The ratio of the two, but near 1 where a reading passes through zero.
Eigen::ArrayXd gain_between(const Eigen::ArrayXd& from, const Eigen::ArrayXd& to) {
  const Eigen::ArrayXd slack =
      (to - from).square().square() / (from.square() + to.square() + never_zero) + never_zero;
  return (to * from + slack) / (from.square() + slack);
}

}  // namespace

bool Calibration::is_anchored_near(const Vector& conductivity) const {
  constexpr double largest_drift = 0.1;  // the root mean square of the change in ln sigma
  return anchor.size() > 0 && conductivity.cwiseQuotient(anchor).array().log().square().mean() <
                                  largest_drift * largest_drift;
}

CalibratedResponse::CalibratedResponse(ForwardModel model, const Protocol& protocol,
                                       Vector conductivity, std::shared_ptr<Response> at_anchor,
                                       Calibration calibration)
    : model_(std::move(model)),
      protocol_(protocol),
      conductivity_(std::move(conductivity)),
      at_anchor_(std::move(at_anchor)),
      calibration_(std::move(calibration)),
      shrinkage_(calibration_.anchor.cwiseQuotient(conductivity_)),
      coarse_readings_(calibration_.anchor == conductivity_
                           ? at_anchor_->readings()
                           : simulate(*model_.coarse(), protocol, conductivity_)) {
  calibration_.at_anchor = at_anchor_;
  calibrate();
}

void CalibratedResponse::calibrate() {
  readings_ = coarse_readings_;
  gains_ = gain_between(at_anchor_->readings(), coarse_readings_);
  if (calibration_.exact.size() > 0) {
    const Eigen::ArrayXd of_mesh = gain_between(calibration_.coarse, calibration_.exact);
    readings_ = calibration_.exact.array() + of_mesh * (readings_ - calibration_.coarse).array();
    gains_.array() *= of_mesh;
  }
}

void CalibratedResponse::check() {
  calibration_.coarse = coarse_readings_;
  calibration_.exact = simulate(model_, protocol_, conductivity_);
  calibration_.is_present = true;
  ++calibration_.n_checks;
  calibrate();
}

Vector CalibratedResponse::doubts() const {
  constexpr double drift = 0.02;  // of a reading's relative change; usual for inverted ground
  if (calibration_.exact.size() == 0) {
    return drift * readings_;
  }
  const auto now = readings_.array();
  const auto then = calibration_.exact.array();
  return drift * now * (now - then) / (now.abs().max(then.abs()) + never_zero);
}

}  // namespace ohmlens
