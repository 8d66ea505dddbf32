#include "ohmlens/inverse/methods/regularized_step.h"

#include <cmath>

#include "ohmlens/inverse/data/misfit.h"
#include "ohmlens/solver/lanczos.h"

namespace ohmlens {
namespace {

constexpr int max_cg_iterations = 1500;

/// Without `model_of`, the basis is of models. With it, it is of the readings' changes, and that
/// map takes its dual to the models.
template <class Basis>
RegularizedStep step_in(BasicLanczos<Basis> lanczos, double constant, const Vector& departure,
                        const StepGoal& goal, const LinearMap& model_of = {}) {
  const auto expand = [&](const Vector& coordinates) {
    return model_of ? model_of(lanczos.expand_dual(coordinates)) : lanczos.expand(coordinates);
  };
  const auto trade_off = [&](double weight) {
    const auto solution = lanczos.solve(weight);
    const double objective = std::max(constant - solution.b_dot_x, 1e-14 * constant);
    return Compromise{objective - weight * solution.coordinates.squaredNorm(), objective,
                      solution.log_determinant};
  };
  while (true) {
    const Index batch_end = lanczos.size() + std::max<Index>(4, lanczos.size() / 10);
    while (lanczos.size() < batch_end && lanczos.extend()) {
    }
    if (lanczos.size() == 0) {  // the reference model is stationary
      return {-departure, goal.least_weight, constant, true, 0};
    }
    ChosenWeight choice = choose_weight(trade_off, lanczos.scale(), goal);
    const auto is_too_far = [&] {
      const Vector model = expand(lanczos.solve(choice.weight).coordinates);
      return (model - departure).cwiseAbs().maxCoeff() > goal.max_change &&
             model.norm() > departure.norm();
    };
    while (goal.max_change < infinity && is_too_far()) {
      choice = {1.3 * choice.weight, false};
    }
    const auto solution = lanczos.solve(choice.weight);
    const Vector& coordinates = solution.coordinates;
    if (lanczos.size() < batch_end || lanczos.size() >= max_cg_iterations ||
        solution.residual <= goal.tolerance * choice.weight * coordinates.norm()) {
      return {expand(coordinates) - departure, choice.weight, trade_off(choice.weight).misfit,
              choice.at_noise_level, static_cast<int>(lanczos.size())};
    }
  }
}

/// The linearized misfit of a departure x is constant - 2 b'x + x'Ax, with A half the curvature.
struct Quadratic {
  Quadratic(Evaluation& misfit, const Vector& departure)
      : apply([&misfit](const Vector& v) -> Vector {
          return misfit.apply(Curvature::gauss_newton, v) / 2;
        }) {
    const Vector image = apply(departure);
    constant = misfit.value() + departure.dot(image - misfit.gradient());
    b = image - misfit.gradient() / 2;
  }

  LinearMap apply;
  double constant;
  Vector b;
};

/// The same iterates as CG on the unknowns, whose every vector is C J' times one of the readings.
/// Those are far shorter, and so cheaper to keep and to orthogonalize. It needs readings that are
/// independent, as the compression of a Jacobian makes them.
RegularizedStep step_by_readings(MisfitEvaluation& misfit, const LinearMap& covariance,
                                 const Vector& departure, StepGoal goal) {
  constexpr double least_tolerance = 0.05;  // the derivatives are no better
  goal.tolerance = std::max(goal.tolerance, least_tolerance);
  const Vector residuals = misfit.weighted_residuals();
  const Vector data = misfit.jacobian_times(departure) - residuals;
  const auto model_of = [&](const Vector& w) { return covariance(misfit.transpose_times(w)); };
  return step_in(Lanczos(
                     std::identity(),
                     [&](const Vector& w) { return misfit.jacobian_times(model_of(w)); }, data),
                 misfit.value() - residuals.squaredNorm() + data.squaredNorm(), departure, goal,
                 model_of);
}

}  // namespace

RegularizedStep regularized_step(Evaluation& misfit, const Prior& prior, const Vector& departure,
                                 const StepGoal& goal) {
  const DeviceMap curvature = misfit.on_device(Curvature::gauss_newton);
  if (const DeviceMap solver = curvature ? prior.solver_on(*curvature.device) : DeviceMap()) {
    const Quadratic model(misfit, departure);
    const DeviceMap half{solver.device, [&](const DeviceVector& v) { return curvature(v) / 2; }};
    return step_in(DeviceLanczos(half, solver, {*solver.device, model.b}), model.constant,
                   departure, goal);
  }
  return regularized_step(misfit, [&](const Vector& v) { return prior.solve(v); }, departure, goal);
}

RegularizedStep regularized_step(Evaluation& misfit, const LinearMap& covariance,
                                 const Vector& departure, const StepGoal& goal) {
  if (auto* const of_readings = dynamic_cast<MisfitEvaluation*>(&misfit);
      of_readings != nullptr && of_readings->has_compressed_jacobian() &&
      of_readings->predicted().size() < departure.size()) {
    return step_by_readings(*of_readings, covariance, departure, goal);
  }
  const Quadratic model(misfit, departure);
  return step_in(Lanczos(model.apply, covariance, model.b), model.constant, departure, goal);
}

}  // namespace ohmlens
