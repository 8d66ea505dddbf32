#include "ohmlens/inverse/misfit.h"

#include <cmath>

#include "ohmlens/forward/superposition.h"

namespace ohmlens {
namespace {

constexpr double max_contrast = 1e10;

/// A product reads the Jacobian, or multiplies the fields of the two spans at four times the speed.
bool is_jacobian_cheaper(const Discretization& patches, const Protocol& protocol) {
  return 4.0 * protocol.readings.size() * patches.n_parameters() <
         1.0 * patches.n_wavenumbers() * patches.n_unknowns * span_of(protocol.currents).size() *
             span_of(protocol.measurements).size();
}

}  // namespace

MisfitEvaluation::MisfitEvaluation(std::shared_ptr<const Experiment> experiment,
                                   std::unique_ptr<Response> response, DataScale scale,
                                   const ParameterMap& map, Vector x)
    : experiment_(std::move(experiment)),
      response_(std::move(response)),
      map_(map),
      x_(std::move(x)),
      map_derivative_(map.derivative(x_)),
      weights_(experiment_->weights),
      residuals_(predicted() - experiment_->observed),
      slopes_(Vector::Ones(residuals_.size())),
      bends_(Vector::Zero(residuals_.size())) {
  for (Index i = 0; scale == DataScale::logarithmic && i < residuals_.size(); ++i) {
    const double error = experiment_->errors[i];
    const double p = predicted()[i] / error;
    const double d = experiment_->observed[i] / error;
    residuals_[i] = error * std::hypot(d, 1) * (std::asinh(p) - std::asinh(d));
    slopes_[i] = std::hypot(d, 1) / std::hypot(p, 1);
    bends_[i] = -slopes_[i] * p / (error * (1 + p * p));
  }
}

double MisfitEvaluation::of_merged_rows() const {
  return experiment_->variances.size() > 0 ? weights_.dot(experiment_->variances) : 0;
}

double MisfitEvaluation::value() { return weights_.dot(residuals_.cwiseAbs2()) + of_merged_rows(); }

double MisfitEvaluation::chi2() const {
  return weights_.dot((predicted() - experiment_->observed).cwiseAbs2()) + of_merged_rows();
}

Vector MisfitEvaluation::residuals() const {
  return (experiment_->weights.array() > 0)
      .select(residuals_.cwiseQuotient(experiment_->errors), missing);
}

void MisfitEvaluation::reweight(const Vector& confidence) {
  weights_ = experiment_->weights.cwiseProduct(confidence);
  weights_ /= weights_.dot(experiment_->errors.cwiseAbs2());
  gradient_.reset();
}

const Vector& MisfitEvaluation::gradient() {
  if (!gradient_) {
    conductivity_gradient_ = response_->transpose_times(pulls());
    gradient_ = map_derivative_.cwiseProduct(conductivity_gradient_);
  }
  return *gradient_;
}

Vector MisfitEvaluation::apply(Curvature curvature, const Vector& v) {
  const Vector change = map_derivative_.cwiseProduct(v);
  if (curvature != Curvature::hessian) {
    return map_derivative_.cwiseProduct(
        response_->normal_times(2 * weights_.cwiseProduct(slopes_.cwiseAbs2()), change));
  }
  gradient();
  const Vector weights =
      2 * weights_.cwiseProduct(slopes_.cwiseAbs2() + residuals_.cwiseProduct(bends_));
  return map_derivative_.cwiseProduct(response_->hessian_times(pulls(), weights, change)) +
         map_.second_derivative(x_).cwiseProduct(conductivity_gradient_).cwiseProduct(v);
}

Vector MisfitEvaluation::sensitivity() {
  return response_->normal_diagonal(weights_.cwiseProduct(slopes_.cwiseAbs2())).cwiseSqrt();
}

MisfitPoint::MisfitPoint(const Misfit& misfit, Vector x, const Vector& conductivity)
    : misfit_(misfit),
      x_(std::move(x)),
      system_(std::make_shared<System>(misfit.model_, conductivity)) {}

std::unique_ptr<MisfitEvaluation> MisfitPoint::subset(const Sample& sources) const {
  return part(std::make_shared<const Experiment>(source_subset(*misfit_.whole_, sources)),
              misfit_.options_.scale);
}

std::unique_ptr<MisfitEvaluation> MisfitPoint::part(
    const std::shared_ptr<const Experiment>& experiment, DataScale scale) const {
  return std::make_unique<MisfitEvaluation>(
      experiment, adjoint_response(system_, experiment->protocol, misfit_.options_.superposes),
      scale, misfit_.map_, x_);
}

std::unique_ptr<MisfitEvaluation> MisfitPoint::all_readings(KnownFields known) const {
  if (misfit_.options_.sensitivities == Sensitivities::adjoint) {
    return part(misfit_.whole_, misfit_.options_.scale);
  }
  return std::make_unique<MisfitEvaluation>(
      misfit_.whole_,
      misfit_.forms_jacobian_ && known.fields.empty()
          ? reciprocal_response(*system_, misfit_.protocol())
          : stored_field_response(system_, misfit_.protocol(), std::move(known)),
      misfit_.options_.scale, misfit_.map_, x_);
}

Misfit::Misfit(const ForwardModel& model, const Protocol& protocol, const Observations& data,
               ParameterMap map, const MisfitOptions& options)
    : model_(model),
      map_(std::move(map)),
      options_(options),
      whole_(std::make_shared<Experiment>(whole_experiment(protocol, data))),
      forms_jacobian_(options.sensitivities == Sensitivities::reciprocal &&
                      is_jacobian_cheaper(model.discretization(), protocol)) {}

bool Misfit::provides(Curvature curvature) const {
  return curvature == Curvature::gauss_newton || curvature == Curvature::fisher ||
         (curvature == Curvature::hessian && options_.sensitivities == Sensitivities::adjoint);
}

std::unique_ptr<MisfitPoint> Misfit::point(const Vector& x) const {
  const Vector conductivity = map_.conductivity(x);
  if (!conductivity.allFinite() ||
      conductivity.maxCoeff() >= max_contrast * conductivity.minCoeff()) {
    return nullptr;
  }
  return std::make_unique<MisfitPoint>(*this, x, conductivity);
}

}  // namespace ohmlens
