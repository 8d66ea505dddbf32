#include "ohmlens/inverse/data/misfit.h"

#include <cmath>

#include "ohmlens/base/by_columns.h"
#include "ohmlens/device/device_vector.h"

namespace ohmlens {
namespace {

bool can_be_factorized(const Vector& conductivity) {
  constexpr double max_contrast = 1e10;
  return conductivity.allFinite() &&
         conductivity.maxCoeff() < max_contrast * conductivity.minCoeff();
}

}  // namespace

MisfitEvaluation::MisfitEvaluation(const Misfit& misfit,
                                   std::shared_ptr<const Experiment> experiment,
                                   std::shared_ptr<Response> response, DataScale scale, Vector x)
    : model_(misfit.model()),
      experiment_(std::move(experiment)),
      response_(std::move(response)),
      is_compressed_(misfit.compresses()),
      x_(std::move(x)),
      map_derivative_(misfit.map().derivative(x_)),
      scale_(scale) {
  reweight({});
}

void MisfitEvaluation::reweight(const Weighing& weighing) {
  observed_ = weighing.observed.size() > 0 ? weighing.observed : experiment_->observed;
  errors_ = weighing.errors.size() > 0 ? weighing.errors : experiment_->errors;
  weights_ =
      experiment_->weights.array() * (experiment_->errors.array() / errors_.array()).square();
  if (weighing.confidence.size() > 0) {
    weights_.array() *= weighing.confidence.array();
    weights_ /= weights_.dot(errors_.cwiseAbs2());
  }
  residuals_ = predicted() - observed_;
  slopes_ = Vector::Ones(residuals_.size());
  bends_ = Vector::Zero(residuals_.size());
  const Vector& knees = weighing.knees.size() > 0 ? weighing.knees : errors_;
  for (Index i = 0; scale_ == DataScale::logarithmic && i < residuals_.size(); ++i) {
    const double p = predicted()[i] / knees[i];
    const double d = observed_[i] / knees[i];
    residuals_[i] = knees[i] * std::hypot(d, 1) * (std::asinh(p) - std::asinh(d));
    slopes_[i] = std::hypot(d, 1) / std::hypot(p, 1);
    bends_[i] = -slopes_[i] * p / (knees[i] * (1 + p * p));
  }
  gradient_.reset();
}

bool MisfitEvaluation::is_doubtful() const {
  constexpr double tolerated_share = 0.5;  // of the residuals, or of the errors if those are larger
  return !is_exact() && residual_scales().cwiseProduct(calibrated_->doubts()).norm() >
                            tolerated_share * std::max(1.0, weighted_residuals().norm());
}

void MisfitEvaluation::check(const Weighing& weighing) {
  if (!is_exact()) {
    calibrated_->check();
    reweight(weighing);
  }
}

Vector MisfitEvaluation::merged_scatter() const {
  return experiment_->variances.size() > 0 ? Vector(weights_.cwiseProduct(experiment_->variances))
                                           : Vector::Zero(weights_.size());
}

double MisfitEvaluation::value() {
  return weights_.dot(residuals_.cwiseAbs2()) + merged_scatter().sum();
}

double MisfitEvaluation::chi2() const {
  return weights_.dot((predicted() - observed_).cwiseAbs2()) + merged_scatter().sum();
}

Vector MisfitEvaluation::residuals() const {
  return (experiment_->weights.array() > 0).select(residuals_.cwiseQuotient(errors_), missing);
}

const Vector& MisfitEvaluation::gradient() {
  if (!gradient_) {
    conductivity_gradient_ = response_->transpose_times(pulls());
    gradient_ = map_derivative_.transpose_times(conductivity_gradient_);
  }
  return *gradient_;
}

Vector MisfitEvaluation::apply(Curvature curvature, const Vector& v) {
  const Vector change = map_derivative_.times(v);
  if (curvature != Curvature::hessian) {
    return map_derivative_.transpose_times(
        response_->normal_times(2 * weights_.cwiseProduct(slopes_.cwiseAbs2()), change));
  }
  gradient();
  const Vector weights =
      2 * weights_.cwiseProduct(slopes_.cwiseAbs2() + residuals_.cwiseProduct(bends_));
  return map_derivative_.transpose_times(response_->hessian_times(pulls(), weights, change)) +
         map_derivative_.second_order(conductivity_gradient_, v);
}

DeviceMap MisfitEvaluation::on_device(Curvature curvature) {
  if (model_.on_device() == nullptr || curvature == Curvature::hessian ||
      !map_derivative_.is_diagonal) {
    return {};
  }
  return scaled_on_both_sides(
      response_->normal_on_device(2 * weights_.cwiseProduct(slopes_.cwiseAbs2())),
      map_derivative_.times(Vector::Ones(x_.size())));
}

Vector MisfitEvaluation::jacobian_times(const Vector& v) {
  return residual_scales().cwiseProduct(response_->jacobian_times(map_derivative_.times(v)));
}

Vector MisfitEvaluation::transpose_times(const Vector& w) {
  return map_derivative_.transpose_times(
      response_->transpose_times(residual_scales().cwiseProduct(w)));
}

Matrix MisfitEvaluation::jacobian_times_columns(const Matrix& v) {
  return residual_scales().asDiagonal() *
         response_->jacobian_times_columns(by_columns(v, map_derivative_.times));
}

Matrix MisfitEvaluation::transpose_times_columns(const Matrix& w) {
  return by_columns(response_->transpose_times_columns(residual_scales().asDiagonal() * w),
                    map_derivative_.transpose_times);
}

Vector MisfitEvaluation::sensitivity() {
  return response_->normal_diagonal(weights_.cwiseProduct(slopes_.cwiseAbs2())).cwiseSqrt();
}

MisfitPoint::MisfitPoint(const Misfit& misfit, Vector x, const Vector& conductivity)
    : misfit_(misfit),
      x_(std::move(x)),
      system_(misfit.options_.response ? nullptr
                                       : std::make_shared<System>(misfit.model_, conductivity)) {}

std::unique_ptr<MisfitEvaluation> MisfitPoint::subset(const Sample& sources) const {
  return part(std::make_shared<const Experiment>(source_subset(*misfit_.whole_, sources)),
              misfit_.options_.scale);
}

std::unique_ptr<MisfitEvaluation> MisfitPoint::part(
    const std::shared_ptr<const Experiment>& experiment, DataScale scale) const {
  const ResponseMaker make = [system = system_,
                              superposes = misfit_.options_.superposes](const Protocol& protocol) {
    return adjoint_response(system, protocol, superposes);
  };
  const Protocol& protocol = experiment->protocol;
  const MemoryPlan& plan = misfit_.plan_;
  const bool is_split =
      plan.storage == Storage::nothing && protocol.currents.cols() > plan.max_fields;
  return std::make_unique<MisfitEvaluation>(
      misfit_, experiment,
      is_split ? split_response(std::make_shared<std::vector<ProtocolPart>>(
                                    split_by_sources(protocol, plan.max_fields)),
                                make, false)
               : make(protocol),
      scale, x_);
}

std::unique_ptr<MisfitEvaluation> MisfitPoint::all_readings(KnownFields known) const {
  if (const ResponseOfModel& respond = misfit_.options_.response) {
    return std::make_unique<MisfitEvaluation>(
        misfit_, misfit_.whole_, respond(misfit_.map_.values(x_)), misfit_.options_.scale, x_);
  }
  const Storage storage = misfit_.plan_.storage;
  if (misfit_.options_.sensitivities == Sensitivities::adjoint || storage == Storage::nothing) {
    return part(misfit_.whole_, misfit_.options_.scale);
  }
  const ResponseMaker make = [&](const Protocol& protocol) {
    return reciprocal_response(
        *system_, protocol,
        {storage == Storage::sparse_jacobian, misfit_.parts_ != nullptr, misfit_.compresses()});
  };
  return std::make_unique<MisfitEvaluation>(
      misfit_, misfit_.whole_,
      misfit_.parts_ ? split_response(misfit_.parts_, make, true)
      : storage != Storage::fields && known.fields.empty()
          ? make(misfit_.protocol())
          : stored_field_response(system_, misfit_.protocol(), std::move(known)),
      misfit_.options_.scale, x_);
}

Misfit::Misfit(const ForwardModel& model, const Protocol& protocol, const Observations& data,
               ParameterMap map, const MisfitOptions& options)
    : exact_model_(model),
      model_(options.plan && options.plan->storage == Storage::coarse_jacobian ? *model.coarse()
                                                                               : model),
      map_(std::move(map)),
      options_(options),
      whole_(std::make_shared<Experiment>(whole_experiment(protocol, data))),
      plan_(options.plan ? *options.plan : plan_memory(model, protocol)) {
  if (has_jacobian() && plan_.max_fields < std::ssize(electrodes_in(protocol))) {
    parts_ = std::make_shared<std::vector<ProtocolPart>>(
        split_by_electrodes(protocol, model_.discretization(), plan_.max_fields));
  }
}

std::unique_ptr<MisfitEvaluation> Misfit::sharing(const MisfitEvaluation& other) const {
  if (!are_alike(protocol(), other.origin_->protocol, 0)) {
    return nullptr;
  }
  auto evaluation =
      std::make_unique<MisfitEvaluation>(*this, whole_, other.response_, options_.scale, other.x_);
  evaluation->origin_ = other.origin_;
  evaluation->is_compressed_ = other.is_compressed_;
  return evaluation;
}

std::unique_ptr<MisfitEvaluation> Misfit::evaluate(const Vector& x,
                                                   const Weighing& weighing) const {
  auto evaluation = estimate(x, weighing, {});
  if (evaluation) {
    evaluation->check(weighing);
  }
  return evaluation;
}

std::shared_ptr<Response> Misfit::anchored_response(const Vector& x, const Vector& conductivity,
                                                    Calibration& calibration) const {
  if (!calibration.is_anchored_near(conductivity)) {
    calibration.anchor = conductivity;
    calibration.at_anchor.reset();
  }
  last_anchored_ = calibration.at_anchor.lock();
  if (!last_anchored_) {
    // The evaluation keeps the protocol and the model that its response refers to.
    const std::shared_ptr owner = MisfitPoint(*this, x, calibration.anchor).all_readings();
    last_anchored_ = {owner, &owner->response()};
  }
  return last_anchored_;
}

std::unique_ptr<MisfitEvaluation> Misfit::estimate(const Vector& x, const Weighing& weighing,
                                                   Calibration calibration) const {
  const Misfit& chosen = calibration.is_given_up && options_.exact ? *options_.exact : *this;
  const Vector conductivity = map_.values(x);
  if (!can_be_factorized(conductivity)) {
    return nullptr;
  }
  std::unique_ptr<MisfitEvaluation> evaluation;
  if (chosen.plan_.storage == Storage::coarse_jacobian) {
    std::shared_ptr<Response> anchored = anchored_response(x, conductivity, calibration);
    if (calibration.exact.size() == 0 && options_.unit_readings.size() > 0 &&
        calibration.anchor.isConstant(calibration.anchor[0])) {
      calibration.coarse = anchored->readings();
      calibration.exact = options_.unit_readings.array().isFinite().select(
          options_.unit_readings / calibration.anchor[0], calibration.coarse);
    }
    evaluation = std::make_unique<MisfitEvaluation>(
        *this, whole_,
        std::make_shared<CalibratedResponse>(exact_model_, protocol(), conductivity,
                                             std::move(anchored), std::move(calibration)),
        options_.scale, x);
  } else {
    last_anchored_.reset();
    evaluation = MisfitPoint(chosen, x, conductivity).all_readings();
  }
  evaluation->reweight(weighing);
  return evaluation;
}

bool Misfit::provides(Curvature curvature) const {
  return curvature == Curvature::gauss_newton || curvature == Curvature::fisher ||
         (curvature == Curvature::hessian && options_.sensitivities == Sensitivities::adjoint);
}

std::unique_ptr<MisfitPoint> Misfit::point(const Vector& x) const {
  const Vector conductivity = map_.values(x);
  if (!can_be_factorized(conductivity)) {
    return nullptr;
  }
  return std::make_unique<MisfitPoint>(*this, x, conductivity);
}

}  // namespace ohmlens
