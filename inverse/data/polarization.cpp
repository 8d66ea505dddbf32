#include "ohmlens/inverse/data/polarization.h"

#include <cmath>

#include "ohmlens/base/statistics.h"
#include "ohmlens/device/device_vector.h"
#include "ohmlens/survey/quality/errors.h"

namespace ohmlens {
namespace {

/// G = -diag(1 / R) J diag(sigma), whose rows add up to 1.
class PolarizationResponse : public Response {
 public:
  PolarizationResponse(const std::shared_ptr<MisfitEvaluation>& fit, Vector conductivity,
                       const Vector& model)
      : fit_(fit),
        resistances_(fit->response()),
        conductivity_(std::move(conductivity)),
        scales_((resistances_.readings().array() != 0)
                    .select(-resistances_.readings().cwiseInverse(), 0)),
        readings_(PolarizationResponse::jacobian_times(model)) {}

  const Vector& readings() const override { return readings_; }
  Vector jacobian_times(const Vector& v) override {
    return scales_.cwiseProduct(resistances_.jacobian_times(conductivity_.cwiseProduct(v)));
  }
  Vector transpose_times(const Vector& w) override {
    return conductivity_.cwiseProduct(resistances_.transpose_times(scales_.cwiseProduct(w)));
  }
  Vector normal_times(const Vector& weights, const Vector& v) override {
    return conductivity_.cwiseProduct(resistances_.normal_times(
        weights.cwiseProduct(scales_.cwiseAbs2()), conductivity_.cwiseProduct(v)));
  }
  DeviceMap normal_on_device(const Vector& weights) override {
    return scaled_on_both_sides(
        resistances_.normal_on_device(weights.cwiseProduct(scales_.cwiseAbs2())), conductivity_);
  }
  Vector hessian_times(const Vector& /*pulls*/, const Vector& weights, const Vector& v) override {
    return normal_times(weights, v);
  }
  Vector normal_diagonal(const Vector& weights) override {
    return conductivity_.cwiseAbs2().cwiseProduct(
        resistances_.normal_diagonal(weights.cwiseProduct(scales_.cwiseAbs2())));
  }

 private:
  std::shared_ptr<MisfitEvaluation> fit_;
  Response& resistances_;
  Vector conductivity_;
  Vector scales_;
  Vector readings_;
};

}  // namespace

ResponseOfModel polarization_response(const Fit& resistivity, const Vector& conductivity) {
  return [fit = resistivity.misfit, conductivity](const Vector& model) {
    return std::make_unique<PolarizationResponse>(fit, conductivity, model);
  };
}

ParameterMap polarization_map(double typical) {
  return elementwise_map([typical](const Vector& x, int order) -> Vector {
    return x.unaryExpr([=](double t) {
      const double root = std::hypot(t, 1);
      const double value = typical * std::exp(2 * std::asinh(t));
      return value * (order == 0 ? 1 : order == 1 ? 2 / root : (4 - 2 * t / root) / (root * root));
    });
  });
}

Observations polarizations_of(const Survey& survey, const Observations& resistances,
                              double relative, std::optional<double> absolute) {
  Observations data{resistances.values, resistances.errors, resistances.flaws};
  std::vector<double> sizes;
  for (Index i = 0; i < data.values.size(); ++i) {
    const double value = data.values[i] = survey.readings[i].polarization;
    if (data.used(i) && !(std::abs(value) > 0 && std::abs(value) < 1e9)) {
      data.flaws[i] = Flaw::no_value;
    }
    if (data.used(i)) {
      sizes.push_back(std::abs(value));
    }
  }
  const double floor = absolute.value_or(default_polarization_floor * median(sizes));
  for (Index i = 0; i < data.values.size(); ++i) {
    data.errors[i] = std::fmax(relative * std::abs(data.values[i]) + floor,
                               survey.readings[i].polarization_error);
  }
  return data;
}

}  // namespace ohmlens
