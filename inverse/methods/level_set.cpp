#include "ohmlens/inverse/methods/level_set.h"

#include <cmath>

#include "ohmlens/inverse/data/outliers.h"
#include "ohmlens/inverse/methods/regularized_step.h"
#include "ohmlens/inverse/methods/step.h"

namespace ohmlens {
namespace {

// These were chosen on the simulated phantoms of experiments/ktc_phantoms.py.
constexpr int n_narrowing_steps = 8;
constexpr int n_last_steps = 2;
constexpr double first_width = 1;  // of the passage between phases, in units of the level set
constexpr double last_width = 0.05;
constexpr double width_in_cells = 0.55;
constexpr double step_damping = 0.5;  // Levenberg's, in units of the prior
constexpr StepRule level_step{.max_change = 3, .max_trials = 4, .sufficient_decrease = 0.01};

/// Never narrower than the level set changes across a cell, or the readings would not feel it move.
Eigen::ArrayXd widths_of(const Vector& z, const Roughness& roughness, double least) {
  Eigen::ArrayXd squares = Eigen::ArrayXd::Zero(roughness.damping.size());
  Eigen::ArrayXd counts = squares;
  for (const auto& [first, second, weight] : roughness.links) {
    for (const int cell : {first, second}) {
      squares[cell] += std::pow(z[first] - z[second], 2);
      ++counts[cell];
    }
  }
  return (least * least + 2 * std::pow(width_in_cells, 2) * squares / counts.max(1)).sqrt();
}

}  // namespace

Fit level_set_inversion(const Misfit& misfit, const Mesh& mesh, const ParameterLayout& layout,
                        const Vector& start, const LevelSetOptions& options,
                        const FitStopping& stopping, const FitObserver& observer) {
  const ShapePrior prior(mesh, layout, options);
  Vector z = Vector::Zero(prior.size());
  Vector confidence;

  Fit fit{{}, 0, start, misfit.point(start)->all_readings()};
  Control control =
      observer({.chi2 = fit.misfit->chi2(), .n_sources = misfit.n_sources(), .x = &fit.x});
  for (int stage = 0; stage < n_narrowing_steps + n_last_steps; ++stage) {
    if (const auto outcome = forced_end(control, fit.iterations, stopping)) {
      fit.outcome = *outcome;
      break;
    }
    const double share = std::min(1.0, stage / (n_narrowing_steps - 1.0));
    const Eigen::ArrayXd widths =
        widths_of(z, prior.roughness(), first_width * std::pow(last_width / first_width, share));
    const ParameterMap phases = phase_map(layout, widths, start, options);
    const auto evaluate = [&](const Vector& at) {
      return misfit.evaluate(phases.values(at), {confidence});
    };
    const double reached = fit.misfit->value();
    if (stage > 1) {
      confidence = cauchy_weights(fit.misfit->residuals(), stopping.target_chi2);
    }
    fit.misfit.reset();
    fit.misfit = evaluate(z);
    fit.x = phases.values(z);
    if (!fit.misfit) {
      throw std::runtime_error("the contrasts of the level set are too large");
    }
    // The errors count as large as the residuals, which also damps the first steps.
    const double weight = std::max(stopping.target_chi2, reached) / misfit.n_used();
    MappedEvaluation linearized(*fit.misfit, phases.derivative(z));
    const RegularizedStep step = regularized_step(
        linearized, prior, z / (1 + step_damping),
        {.misfit = 0, .least_weight = weight * (1 + step_damping), .tolerance = 0.05});

    const Vector pull = weight * prior.times(z);
    auto taken = penalized_step(
        z, step.direction,
        {linearized.value() + pull.dot(z), (linearized.gradient() + 2 * pull).dot(step.direction)},
        level_step, evaluate, [&](const Vector& moved) { return weight * prior.penalty(moved); });
    if (taken) {
      z = taken->x;
      fit.x = phases.values(z);
      fit.misfit = std::move(taken->trial.state);
    }
    control = observer({++fit.iterations, fit.misfit->chi2(), true, weight,
                        taken ? taken->length : 0, step.cg_iterations, misfit.n_sources(), &fit.x});
  }
  fit.misfit->reweight({});
  if (fit.outcome.reason.empty()) {
    fit.outcome = final_outcome(
        fit.misfit->chi2(), stopping,
        {Status::stalled, "bodies of the two phases do not fit the readings to their errors"});
  }
  fit.level_set = layout.cells(z);
  return fit;
}

}  // namespace ohmlens
