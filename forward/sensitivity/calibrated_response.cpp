#include "ohmlens/forward/sensitivity/calibrated_response.h"

#include "ohmlens/forward/simulate.h"

namespace ohmlens {
namespace {

constexpr double never_zero = 1e-300;

}  // namespace

CalibratedResponse::CalibratedResponse(ForwardModel model, const Protocol& protocol,
                                       Vector conductivity, std::shared_ptr<Response> coarse,
                                       Calibration calibration)
    : model_(std::move(model)),
      protocol_(protocol),
      conductivity_(std::move(conductivity)),
      coarse_(std::move(coarse)),
      calibration_(std::move(calibration)) {
  calibrate();
}

void CalibratedResponse::calibrate() {
  readings_ = coarse_->readings();
  gains_.setOnes(readings_.size());
  if (calibration_.exact.size() == 0) {
    return;
  }
  const auto coarse = calibration_.coarse.array();
  const auto exact = calibration_.exact.array();
  // The gain is the ratio of the two, but stays near 1 where a reading passes through zero.
  const Eigen::ArrayXd slack =
      (exact - coarse).square().square() / (coarse.square() + exact.square() + never_zero) +
      never_zero;
  gains_ = (exact * coarse + slack) / (coarse.square() + slack);
  readings_ = exact + gains_.array() * (readings_.array() - coarse);
}

void CalibratedResponse::check() {
  calibration_ = {coarse_->readings(), simulate(model_, protocol_, conductivity_), true,
                  calibration_.n_checks + 1};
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
