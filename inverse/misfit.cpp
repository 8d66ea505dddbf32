#include "ohmlens/inverse/misfit.h"

#include <cmath>

#include "ohmlens/base/input_error.h"

namespace ohmlens {
namespace {

constexpr double max_contrast = 1e10;

}  // namespace

MisfitEvaluation::MisfitEvaluation(std::shared_ptr<const Experiment> experiment,
                                   std::unique_ptr<Response> response, DataScale scale,
                                   Vector map_derivative)
    : experiment_(std::move(experiment)),
      response_(std::move(response)),
      map_derivative_(std::move(map_derivative)),
      weights_(experiment_->weights),
      residuals_(predicted() - experiment_->observed),
      slopes_(Vector::Ones(residuals_.size())) {
  for (Index i = 0; scale == DataScale::logarithmic && i < residuals_.size(); ++i) {
    const double error = experiment_->errors[i];
    const double p = predicted()[i] / error;
    const double d = experiment_->observed[i] / error;
    residuals_[i] = error * std::hypot(d, 1) * (std::asinh(p) - std::asinh(d));
    slopes_[i] = std::hypot(d, 1) / std::hypot(p, 1);
  }
}

double MisfitEvaluation::value() { return weights_.dot(residuals_.cwiseAbs2()); }

double MisfitEvaluation::chi2() const {
  return weights_.dot((predicted() - experiment_->observed).cwiseAbs2());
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
    const Vector pulls = weights_.array() * slopes_.array() * residuals_.array();
    gradient_ = 2 * map_derivative_.cwiseProduct(response_->transpose_times(pulls));
  }
  return *gradient_;
}

Vector MisfitEvaluation::apply(Curvature curvature, const Vector& v) {
  if (curvature != Curvature::gauss_newton) {
    throw std::invalid_argument("the misfit provides only Gauss-Newton curvature");
  }
  return 2 * map_derivative_.cwiseProduct(response_->normal_times(
                 weights_.cwiseProduct(slopes_.cwiseAbs2()), map_derivative_.cwiseProduct(v)));
}

Vector MisfitEvaluation::sensitivity() {
  return response_->normal_diagonal(weights_.cwiseProduct(slopes_.cwiseAbs2())).cwiseSqrt();
}

MisfitPoint::MisfitPoint(const Misfit& misfit, const Vector& conductivity, Vector map_derivative)
    : misfit_(misfit),
      system_(std::make_shared<System>(misfit.model_, conductivity)),
      map_derivative_(std::move(map_derivative)) {}

std::unique_ptr<Evaluation> MisfitPoint::on(const Sample& sample) const {
  const auto part = std::make_shared<const Experiment>(
      misfit_.mixer_ ? misfit_.mixer_->mix(sample) : source_subset(*misfit_.whole_, sample));
  return std::make_unique<MisfitEvaluation>(part, adjoint_response(system_, part->protocol),
                                            misfit_.options_.scale, map_derivative_);
}

std::unique_ptr<MisfitEvaluation> MisfitPoint::all_readings() const {
  const Protocol& protocol = misfit_.whole_->protocol;
  return std::make_unique<MisfitEvaluation>(
      misfit_.whole_,
      misfit_.options_.sensitivities == Sensitivities::reciprocal
          ? reciprocal_response(*system_, protocol)
          : adjoint_response(system_, protocol),
      misfit_.options_.scale, map_derivative_);
}

Misfit::Misfit(const ForwardModel& model, const Protocol& protocol, const Observations& data,
               ParameterMap map, const MisfitOptions& options)
    : model_(model),
      map_(std::move(map)),
      options_(options),
      whole_(std::make_shared<Experiment>(whole_experiment(protocol, data))) {
  if (options.sampling != SourceSampling::subset) {
    mixer_.emplace(*whole_, options.sampling);
    if (options.scale != DataScale::linear) {
      throw InputError("mixtures of sources are biased on a logarithmic data scale; use subsets");
    }
  }
}

std::optional<std::size_t> Misfit::n_terms() const {
  return mixer_ ? std::nullopt : std::optional(n_sources());
}

std::unique_ptr<MisfitPoint> Misfit::point(const Vector& x) const {
  const Vector conductivity = map_.conductivity(x);
  if (!conductivity.allFinite() ||
      conductivity.maxCoeff() >= max_contrast * conductivity.minCoeff()) {
    return nullptr;
  }
  return std::make_unique<MisfitPoint>(*this, conductivity, map_.derivative(x));
}

}  // namespace ohmlens
