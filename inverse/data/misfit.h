#pragma once

#include <memory>
#include <optional>

#include "ohmlens/forward/sensitivity/calibrated_response.h"
#include "ohmlens/forward/sensitivity/split_response.h"
#include "ohmlens/inverse/data/experiment.h"
#include "ohmlens/inverse/data/memory_plan.h"
#include "ohmlens/inverse/prior/parameter_map.h"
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
enum class Sensitivities {
  reciprocal,  // from the Jacobian or from stored fields, whichever makes products cheaper
  adjoint      // by solves; only this gives the Hessian
};

using ResponseOfModel = std::function<std::unique_ptr<Response>(const Vector&)>;

class Misfit;

struct MisfitOptions {
  DataScale scale = DataScale::logarithmic;
  Sensitivities sensitivities = Sensitivities::reciprocal;
  /// Without it every source is solved for, as published counts assume; adjoints only.
  bool superposes = true;
  std::optional<MemoryPlan> plan;  // if none, the fastest
  /// Instead of the PDE, for all readings and for the values that the map gives.
  ResponseOfModel response;
  bool compresses = false;  // a Jacobian of the exact model too; that needs a coarse model

  // With a plan for the coarse model.
  Vector unit_readings;                 // over uniform ground of 1 S/m, where they are known
  std::shared_ptr<const Misfit> exact;  // takes over if the coarse model is given up
};

/// How the readings count in a misfit. An empty vector leaves the experiment's own.
struct Weighing {
  Vector confidence;  // from 0 to 1; the misfit stays a mean
  Vector errors;
  Vector knees;  // the size above which the logarithmic scale is so; by default the error
  Vector observed;
};

/// The misfit of one experiment at one model.
class MisfitEvaluation : public Evaluation {
 public:
  /// `response` is to the experiment's protocol, at the values that the misfit's map gives for x.
  /// The evaluation may outlive the misfit.
  MisfitEvaluation(const Misfit& misfit, std::shared_ptr<const Experiment> experiment,
                   std::shared_ptr<Response> response, DataScale scale, Vector x);

  double value() override;
  const Vector& gradient() override;
  Vector apply(Curvature curvature, const Vector& v) override;
  DeviceMap on_device(Curvature curvature) override;

  const Communicator& ranks() const { return model_.ranks(); }
  Response& response() { return *response_; }
  const Vector& predicted() const { return response_->readings(); }
  /// The mean of ((predicted - observed) / error)^2, whatever the scale of the fit.
  double chi2() const;
  /// Each residual over its error; NaN for a reading that the experiment does not use.
  Vector residuals() const;
  void reweight(const Weighing& weighing);

  /// Whether its derivatives are those of a coarse model.
  bool is_coarse() const { return calibrated_ != nullptr; }
  bool has_compressed_jacobian() const { return is_compressed_ || is_coarse(); }
  /// Or else its predictions are estimates from that model.
  bool is_exact() const { return !calibrated_ || calibrated_->calibration().is_present; }
  /// Whether their errors may be a good part of the residuals.
  bool is_doubtful() const;
  /// Makes them exact.
  void check(const Weighing& weighing);
  Calibration calibration() const {
    return calibrated_ ? calibrated_->calibration() : Calibration{.is_given_up = true};
  }

  /// For each reading, its share of the misfit by the scatter of the rows that it merges.
  Vector merged_scatter() const;
  Vector weighted_residuals() const { return weights_.cwiseSqrt().cwiseProduct(residuals_); }
  /// For each parameter, the root mean square of d(residual / error) / d sigma.
  Vector sensitivity();
  /// The misfit is the squared norm of the weighted residuals. This is their derivative by the
  /// predictions, and the next four are products with their Jacobian by x.
  Vector residual_scales() const { return weights_.cwiseSqrt().cwiseProduct(slopes_); }
  Vector jacobian_times(const Vector& v);
  Vector transpose_times(const Vector& w);
  Matrix jacobian_times_columns(const Matrix& v);
  Matrix transpose_times_columns(const Matrix& w);

 private:
  friend class Misfit;

  Vector pulls() const { return 2 * weights_.array() * slopes_.array() * residuals_.array(); }

  ForwardModel model_;  // keeps what the response refers to
  std::shared_ptr<const Experiment> experiment_;
  std::shared_ptr<Response> response_;
  std::shared_ptr<CalibratedResponse> calibrated_ =
      std::dynamic_pointer_cast<CalibratedResponse>(response_);
  std::shared_ptr<const Experiment> origin_ = experiment_;  // of the response's protocol
  bool is_compressed_;
  Vector x_;
  MapDerivative map_derivative_;
  DataScale scale_;
  Vector observed_;
  Vector errors_;
  Vector weights_;
  Vector residuals_;
  Vector slopes_;  // d residual / d predicted
  Vector bends_;   // d slope / d predicted
  Vector conductivity_gradient_;
  std::optional<Vector> gradient_;
};

/// One model with its factorizations.
class MisfitPoint : public Point {
 public:
  MisfitPoint(const Misfit& misfit, Vector x, const Vector& conductivity);

  std::unique_ptr<Evaluation> on(const Sample& sample) const override { return subset(sample); }
  std::unique_ptr<Evaluation> exact() const override { return all_readings(); }
  /// Fields that are already known at this model save their solves.
  std::unique_ptr<MisfitEvaluation> all_readings(KnownFields known = {}) const;
  std::unique_ptr<MisfitEvaluation> subset(const Sample& sources) const;
  /// Any other experiment on the same electrodes.
  std::unique_ptr<MisfitEvaluation> part(const std::shared_ptr<const Experiment>& experiment,
                                         DataScale scale) const;
  const System& system() const { return *system_; }

 private:
  const Misfit& misfit_;
  Vector x_;
  std::shared_ptr<const System> system_;
};

/// The mean of (residual / error)^2 over the readings used, as an objective whose terms are the
/// sources. Its Fisher matrix is its Gauss-Newton matrix.
class Misfit : public Objective {
 public:
  Misfit(const ForwardModel& model, const Protocol& protocol, const Observations& data,
         ParameterMap map, const MisfitOptions& options = {});

  std::unique_ptr<Point> at(const Vector& x) const override { return point(x); }
  std::optional<std::size_t> n_terms() const override { return n_sources(); }
  bool provides(Curvature curvature) const override;
  double work() const override { return static_cast<double>(model_.counts().solves); }

  /// Null where the conductivities are not positive, or too far apart to be factorized.
  std::unique_ptr<MisfitPoint> point(const Vector& x) const;
  /// Of all readings. Null where `point` is.
  std::unique_ptr<MisfitEvaluation> evaluate(const Vector& x, const Weighing& weighing) const;
  /// The same without a solve of the exact model, if the plan is for the coarse one.
  std::unique_ptr<MisfitEvaluation> estimate(const Vector& x, const Weighing& weighing,
                                             Calibration calibration) const;
  /// At the model of another misfit's evaluation, with its solves and its Jacobian. Null unless the
  /// two have the same protocol.
  std::unique_ptr<MisfitEvaluation> sharing(const MisfitEvaluation& other) const;
  std::size_t n_sources() const { return whole_->protocol.currents.cols(); }
  /// Whether the exact misfit forms its Jacobian.
  bool has_jacobian() const {
    return options_.sensitivities == Sensitivities::reciprocal &&
           plan_.storage <= Storage::sparse_jacobian;
  }
  /// Whether it does so for every model, even one that a line search rejects.
  bool forms_jacobian_at_once() const {
    return parts_ || (options_.exact && options_.exact->parts_);
  }
  bool compresses() const { return options_.compresses && has_jacobian(); }
  bool can_give_up_coarse_model() const { return options_.exact != nullptr; }
  const MemoryPlan& plan() const { return plan_; }
  const Experiment& whole() const { return *whole_; }
  const Protocol& protocol() const { return whole_->protocol; }
  const ForwardModel& model() const { return model_; }
  const ParameterMap& map() const { return map_; }
  Index n_used() const { return (whole_->weights.array() > 0).count(); }

 private:
  friend class MisfitPoint;

  /// Of the coarse model at the calibration's anchor, which it moves here if that is too far off.
  std::shared_ptr<Response> anchored_response(const Vector& x, const Vector& conductivity,
                                              Calibration& calibration) const;

  ForwardModel exact_model_;
  ForwardModel model_;  // the coarse one, if the plan is for that
  ParameterMap map_;
  MisfitOptions options_;
  std::shared_ptr<const Experiment> whole_;
  MemoryPlan plan_;
  std::shared_ptr<const std::vector<ProtocolPart>> parts_;  // if the fields are formed in several
  /// Keeps the last Jacobian of the coarse model for the next estimate.
  mutable std::shared_ptr<Response> last_anchored_;
};

}  // namespace ohmlens
