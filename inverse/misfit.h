#pragma once

#include <memory>
#include <optional>

#include "ohmlens/forward/response.h"
#include "ohmlens/inverse/experiment.h"
#include "ohmlens/inverse/parameter_map.h"
#include "ohmlens/solver/objective.h"

namespace ohmlens {

/// How a prediction p is compared with an observation d of error e.
enum class DataScale {
  linear,  // p - d
  /// hypot(d, e) (asinh(p/e) - asinh(d/e)): p - d near d, but logarithmic for values far above
  /// their error, which makes resistivity problems nearly linear. Unlike log it passes through
  /// zero.
  logarithmic
};

/// How the exact misfit gets its derivatives; see forward/response.h. Samples use adjoints.
enum class Sensitivities { reciprocal, adjoint };

struct MisfitOptions {
  DataScale scale = DataScale::logarithmic;
  Sensitivities sensitivities = Sensitivities::reciprocal;
  SourceSampling sampling = SourceSampling::subset;
};

/// The misfit of one experiment at one model.
class MisfitEvaluation : public Evaluation {
 public:
  /// `response` is to the experiment's protocol, and `map_derivative` is d sigma / d x.
  MisfitEvaluation(std::shared_ptr<const Experiment> experiment, std::unique_ptr<Response> response,
                   DataScale scale, Vector map_derivative);

  double value() override;
  const Vector& gradient() override;
  Vector apply(Curvature curvature, const Vector& v) override;

  const Vector& predicted() const { return response_->readings(); }
  /// The mean of ((predicted - observed) / error)^2, whatever the scale of the fit.
  double chi2() const;
  /// Each residual over its error; NaN for a reading that the experiment does not use.
  Vector residuals() const;
  /// Scales the experiment's weights by one factor for each reading, keeping the misfit a mean.
  void reweight(const Vector& confidence);
  /// For each parameter, the root mean square of d(residual / error) / d sigma.
  Vector sensitivity();

 private:
  std::shared_ptr<const Experiment> experiment_;
  std::unique_ptr<Response> response_;
  Vector map_derivative_;
  Vector weights_;
  Vector residuals_;
  Vector slopes_;  // d residual / d predicted
  std::optional<Vector> gradient_;
};

class Misfit;

/// One model with its factorizations.
class MisfitPoint : public Point {
 public:
  MisfitPoint(const Misfit& misfit, const Vector& conductivity, Vector map_derivative);

  std::unique_ptr<Evaluation> on(const Sample& sample) const override;
  std::unique_ptr<Evaluation> exact() const override { return all_readings(); }
  std::unique_ptr<MisfitEvaluation> all_readings() const;

 private:
  const Misfit& misfit_;
  std::shared_ptr<const System> system_;
  Vector map_derivative_;
};

/// The mean of (residual / error)^2 over the readings used, as an objective whose terms are the
/// sources or random mixtures of them. The forward model must outlive it.
class Misfit : public Objective {
 public:
  Misfit(const ForwardModel& model, const Protocol& protocol, const Observations& data,
         ParameterMap map, const MisfitOptions& options = {});

  std::unique_ptr<Point> at(const Vector& x) const override { return point(x); }
  std::optional<std::size_t> n_terms() const override;
  bool provides(Curvature curvature) const override { return curvature == Curvature::gauss_newton; }
  double work() const override { return static_cast<double>(model_.counts().solves); }

  /// Null where the conductivities are not positive, or too far apart to be factorized.
  std::unique_ptr<MisfitPoint> point(const Vector& x) const;
  std::size_t n_sources() const { return whole_->protocol.currents.cols(); }
  Index n_used() const { return (whole_->weights.array() > 0).count(); }

 private:
  friend class MisfitPoint;

  const ForwardModel& model_;
  ParameterMap map_;
  MisfitOptions options_;
  std::shared_ptr<const Experiment> whole_;
  std::optional<SourceMixer> mixer_;
};

}  // namespace ohmlens
