#include "matrices.h"
#include "norms.h"
#include "ohmlens/inverse/methods/regularized_step.h"
#include "ohmlens/inverse/methods/sketched_gauss_newton.h"
#include "ohmlens/inverse/methods/step.h"
#include "ohmlens/inverse/methods/subsampled_gauss_newton.h"
#include "ohmlens/inverse/prior/smoothness.h"
#include "ohmlens/solver/function_objective.h"
#include "small_square.h"

namespace ohmlens {
namespace {

using testing::HasSubstr;

std::string why_converged(double chi2, const FitStopping& stopping, const FitState& state = {}) {
  const std::optional<Outcome> outcome = convergence(chi2, stopping, state);
  EXPECT_TRUE(!outcome || outcome->status == Status::converged);
  return outcome ? outcome->reason : "";
}

TEST(Convergence, EachRuleHasItsWindowAboutTheTarget) {
  const FitStopping plain{.target_chi2 = 3};
  for (const auto& [stopping, low, high] : {std::tuple(plain, 0.95, 1.05),
                                            {plain.for_ground(), 0.81, 1.05},
                                            {plain.for_rough_errors(), 0.85, 1.15},
                                            {plain.for_time_step(), 0.85, 1.15},
                                            {plain.loosely(), 0.5, 1.5},
                                            {plain.strictly(), 0.0, 1.0}}) {
    EXPECT_EQ(why_converged(3 * low - 1e-6, stopping), "");
    EXPECT_THAT(why_converged(3 * low + 1e-6, stopping), HasSubstr("their errors"));
    EXPECT_THAT(why_converged(3 * high - 1e-6, stopping), HasSubstr("their errors"));
    EXPECT_EQ(why_converged(3 * high + 1e-6, stopping), "");
    EXPECT_DOUBLE_EQ(stopping.accepted_chi2(), 3 * high);
  }
}

TEST(Convergence, OutsideTheWindowItNeedsAReason) {
  const FitStopping plain;
  EXPECT_THAT(why_converged(0.1, plain, {.is_start = true}), HasSubstr("start model"));
  EXPECT_THAT(why_converged(0.1, plain, {.is_last = true}), HasSubstr("more closely"));
  const FitState scatter{.leaves_only_scatter = true};
  EXPECT_THAT(why_converged(1.99, plain.for_time_step(), scatter), HasSubstr("scatter"));
  EXPECT_EQ(why_converged(0.1, plain.for_time_step(), scatter), "");
  for (const double chi2 : {2.01, infinity, missing}) {
    EXPECT_EQ(why_converged(chi2, plain.for_time_step(), {true, true, true}), "");
  }
  EXPECT_EQ(why_converged(1.06, plain, {true, true, true}), "");
  EXPECT_EQ(final_outcome(1.06, plain, {Status::budget}).status, Status::budget);
  EXPECT_EQ(final_outcome(0.1, plain, {Status::budget}).status, Status::converged);
}

/// From (1, 0) along (-4, 2) on (x_0)^2, whose minimum is at a length of a quarter.
struct StepAlong : testing::Test {
  std::optional<Step<Vector>> step(const StepRule& rule, double slope = -8) {
    n_trials = 0;
    return step_along<Vector>(Vector{{1, 0}}, Vector{{-4, 2}}, {1, slope}, rule,
                              [&](const Vector& x) -> Trial<Vector> {
                                ++n_trials;
                                return {x[0] < least_valid ? infinity : x[0] * x[0], x};
                              });
  }

  double least_valid = -infinity;
  int n_trials = 0;
};

TEST_F(StepAlong, ReturnsTheAcceptedTrialWithItsState) {
  const Step<Vector> taken = step({.max_change = 9, .max_trials = 2}).value_or(Step<Vector>());
  EXPECT_EQ(taken.length, 0.25);
  EXPECT_EQ(taken.x, (Vector{{0, 0.5}}));
  EXPECT_EQ(taken.trial.state, taken.x);
  EXPECT_EQ(taken.trial.value, 0);
}

TEST_F(StepAlong, KeepsToItsRule) {
  const auto length = [&](const StepRule& rule) {
    return step(rule).value_or(Step<Vector>()).length;
  };
  EXPECT_EQ(length({.max_change = 0.5, .max_trials = 1}), 0.125);
  EXPECT_EQ(length({.max_change = 1.5, .max_trials = 2}), 0.375);
  EXPECT_LT(length({.max_change = 1.5, .max_trials = 2, .sufficient_decrease = 0.4}), 0.25);
  EXPECT_FALSE(step({.max_change = 9, .max_trials = 1}));
  EXPECT_EQ(n_trials, 1);
  EXPECT_FALSE(step({.max_change = 9, .max_trials = 9}, 8));
  EXPECT_EQ(n_trials, 0);
  least_valid = 0.4;
  EXPECT_EQ(length({.max_change = 9, .max_trials = 9}), 0.125);
}

/// Sixty readings d = J m + noise of a model m that is drawn from the prior, with stated errors 1.
struct LinearProblem : testing::Test {
  RegularizedStep step_to(double goal) const {
    const FunctionObjective misfit(
        [&](const Vector& m) { return (jacobian * m - data).squaredNorm() / n; },
        [&](const Vector& m) -> Vector {
          return jacobian.transpose() * (jacobian * m - data) * 2 / n;
        },
        [&](const Vector&, const Vector& v) -> Vector {
          return jacobian.transpose() * (jacobian * v) * 2 / n;
        });
    return regularized_step(*misfit.at(departure)->exact(), prior, departure,
                            {.misfit = goal, .n_readings = n, .tolerance = 1e-12});
  }

  Vector dense_model(double weight) const {
    return solve_square(jacobian.transpose() * jacobian + n * weight * roughness,
                        jacobian.transpose() * data);
  }

  /// -2 log p(d), from the readings' covariance s^2 (I + J R^-1 J' / (n weight)). The scale s^2 is
  /// integrated out, with the stated errors as a prior that is worth twenty readings.
  double dense_abic(double weight) const {
    const Matrix covariance =
        identity(n) + jacobian * solve_square(roughness, jacobian.transpose()) / (n * weight);
    return (n + 20) * std::log(data.dot(Vector(solve_square(covariance, data))) + 20) +
           spectrum_of(covariance).values.array().log().sum();
  }

  static constexpr Index n = 60;
  Random random{3};
  Smoothness prior{box_domain(2, 6, 1, {}).parameter_mesh};
  Matrix roughness = prior.terms().matrix();
  Matrix jacobian = normal_matrix(n, 36, random);
  Vector data = jacobian * prior.sample(random) + 3 * normal_vector(n, random);
  Vector departure = normal_vector(36, random);
};

TEST_F(LinearProblem, AGoalBelowTheScatterGivesTheWeightOfTheDenseEvidence) {
  const RegularizedStep step = step_to(1);
  EXPECT_TRUE(step.at_noise_level);
  // The weights that are tried lie a factor of 1.2 apart.
  EXPECT_LT(dense_abic(step.weight), dense_abic(step.weight * 1.2));
  EXPECT_LT(dense_abic(step.weight), dense_abic(step.weight / 1.2));
  for (const double factor : {1e-3, 0.1, 0.5, 2.0, 10.0, 1e3}) {
    EXPECT_LT(dense_abic(step.weight), dense_abic(step.weight * factor));
  }
  EXPECT_TRUE((departure + step.direction).isApprox(dense_model(step.weight), 1e-8));
}

TEST_F(LinearProblem, AGoalAboveTheScatterIsMet) {
  const RegularizedStep step = step_to(15);
  EXPECT_FALSE(step.at_noise_level);
  EXPECT_TRUE((departure + step.direction).isApprox(dense_model(step.weight), 1e-8));
  EXPECT_NEAR(step.predicted_misfit, (jacobian * dense_model(step.weight) - data).squaredNorm() / n,
              1e-8);
  EXPECT_NEAR(step.predicted_misfit, 15, 15 * 2e-3);  // the weight is found to a thousandth
}

TEST_F(SmallSquare, AFitOutlivesItsMisfitAndForwardModel) {
  for (const Sensitivities route : {Sensitivities::reciprocal, Sensitivities::adjoint}) {
    // Nothing but the fit is left of the call. A second call on another mesh reuses the memory.
    const auto fit_on = [&](int subdivisions) {
      return gauss_newton(
          Misfit(ForwardModel(discretize(box_domain(2, 8, subdivisions, survey.electrodes), 1)),
                 Protocol(protocol), Observations(data), logarithmic_map(),
                 {.sensitivities = route}),
          Smoothness(domain.parameter_mesh), x, {.max_iterations = 1}, with_norm(Norm::l2),
          always_proceed);
    };
    const Fit fit = fit_on(1);
    const Fit other = fit_on(2);
    const auto expected = misfit({.sensitivities = route}).evaluate(fit.x, {});
    EXPECT_EQ(fit.iterations, 1);
    EXPECT_EQ(fit.misfit->chi2(), expected->chi2());
    EXPECT_EQ(fit.misfit->gradient(), expected->gradient());
    EXPECT_EQ(fit.misfit->apply(Curvature::gauss_newton, v),
              expected->apply(Curvature::gauss_newton, v));
  }
}

/// One step of the method with guarantees, on 400 sources. The solves tell which tests it passed.
struct Variants : SmallSquare, testing::WithParamInterface<int> {
  Variants() {
    protocol.currents = Matrix(protocol.currents * normal_matrix(9, 400, random)).sparseView();
    protocol.readings.clear();
    for (int reading = 0; reading < 400 * 14; ++reading) {
      protocol.readings.push_back({reading / 14, reading % 14});
    }
    data = with_uniform_noise(simulate(model, protocol, Vector::Ones(64)), 0.05, 1);
    objective =
        std::make_unique<Misfit>(misfit({DataScale::linear, Sensitivities::adjoint, false}));
    table = table_of(objective->whole(), {}, Completion::none).value_or(DataTable());
  }

  /// The solves beyond those of the step, which leads from `start` to `end`.
  int solves_of_tests(double target) {
    const Tally before = model.cost();
    int solves = 0;
    const auto count = [&](const FitIteration& iteration) {
      const Tally cost = model.cost() - before;  // each line search trial factorizes
      solves =
          static_cast<int>(cost.solves - cost.factorizations) - 1 - 2 * iteration.cg_iterations;
      return Control::proceed;
    };
    end = subsampled_gauss_newton(*objective, &table, prior, start, {target, 1}, options, count).x;
    return solves;
  }

  struct Estimates {
    double validation;  // the misfit after the step over that before it
    double check;
    double stop;
  };

  /// From the same draws as the method's.
  Estimates estimates() const {
    Random draws(options.seed);
    const auto draw = [&](int size) {
      return draw_sources(SourceSampling::gaussian, size, *objective, &table, draws);
    };
    draw(1);
    const SourceSample validation = draw(validation_size);
    const auto after = objective->point(end);
    return {validation(*after)->value() / validation(*objective->point(start))->value(),
            draw(check_size)(*after)->value(), draw(stop_size)(*after)->value()};
  }

  // The tight sizes at (0.05, 0.3), (0.1, 0.3) and (0.1, 0.1), for the side that a test guards.
  static constexpr int validation_size = 239;
  bool lenient_validation = GetParam() > 4;
  bool lenient_check = (GetParam() - 1) % 4 >= 2;
  bool lenient_stop = GetParam() % 2 == 0;
  int check_size = lenient_check ? 44 : 64;
  int stop_size = lenient_stop ? 337 : 320;

  SubsampledOptions options{
      .sources = SourceSampling::gaussian, .guarantees = Guarantees::tight, .variant = GetParam()};
  Smoothness prior{domain.parameter_mesh};
  Vector start = Vector::Constant(64, 1);
  Vector end;
  std::unique_ptr<Misfit> objective;
  DataTable table;
};

TEST_P(Variants, CrossValidationHasItsSizeAndMargin) {
  // From afar only a long step gains enough; from the true model only a short one loses little.
  start.setConstant(lenient_validation ? 0 : 1);
  const auto passes_at = [&](double max_change) {
    options.max_change = max_change;
    const int solves = solves_of_tests(1e-9);
    EXPECT_THAT(solves, testing::AnyOf(2 * validation_size, 2 * validation_size + check_size));
    return solves > 2 * validation_size;
  };
  double low = 1e-3;
  double high = lenient_validation ? 1 : 4;
  ASSERT_EQ(passes_at(low), lenient_validation);
  ASSERT_NE(passes_at(high), lenient_validation);
  while (high > 1.001 * low) {
    const double middle = std::sqrt(low * high);
    (passes_at(middle) == lenient_validation ? low : high) = middle;
  }
  EXPECT_NEAR(estimates().validation, lenient_validation ? 1.05 / 0.95 : 0.95 / 1.05, 1e-3);
}

TEST_P(Variants, TheCheckAndTheStopHaveTheirSizesAndMargins) {
  // The least targets that pass. The stop's shows only under a seed that puts the check's below it.
  double for_check = 0;
  double for_stop = 0;
  for (options.seed = 0; for_stop <= 1.001 * for_check && ++options.seed < 200;) {
    if (solves_of_tests(1e-9) > 2 * validation_size) {
      const Estimates found = estimates();
      for_check = found.check / (lenient_check ? 1.1 : 0.9);
      for_stop = found.stop / (lenient_stop ? 1.1 : 0.9);
    }
  }
  const int to_check = 2 * validation_size + check_size;
  EXPECT_EQ(solves_of_tests(0.9999 * for_check), to_check);
  EXPECT_EQ(solves_of_tests(1.0001 * for_check), to_check + stop_size);
  EXPECT_EQ(solves_of_tests(0.9999 * for_stop), to_check + stop_size);
  EXPECT_EQ(solves_of_tests(1.0001 * for_stop), to_check + stop_size + 400);
}

INSTANTIATE_TEST_SUITE_P(WithGuarantees, Variants, testing::Range(1, 9));

TEST(SketchedGaussNewton, FollowsItsSeed) {
  const Survey survey = walls_reference_survey(6);
  const Protocol protocol = protocol_of(survey, VoltageReference::mean_of_receivers);
  const Domain domain = box_domain(3, 6, 1, survey.electrodes);
  const ForwardModel model(discretize(domain, 1));
  const Smoothness prior(domain.parameter_mesh);
  const Vector start = Vector::Zero(216);
  const Misfit misfit(model, protocol,
                      with_uniform_noise(simulate(model, protocol, Vector::Ones(216)), 0.01, 1),
                      logarithmic_map(), {DataScale::linear});
  const DataTable table = table_of(misfit.whole(), {}, Completion::none).value_or(DataTable());
  // The probes estimate the misfit, so the least target at which they call for the check tells one
  // draw from another.
  const auto is_checked_at_once = [&](double target, std::uint64_t seed) {
    bool is_exact = false;
    const auto stop = [&](const FitIteration& iteration) {
      is_exact = iteration.chi2_is_exact;
      return Control::stop;
    };
    sketched_gauss_newton(misfit, table, prior, start, {target}, with_norm(Norm::l2), stop, seed);
    return is_exact;
  };
  const auto least_target = [&](std::uint64_t seed) {
    double low = 1;
    double high = 2;
    while (high > 1.0001 * low) {
      const double middle = std::sqrt(low * high);
      (is_checked_at_once(middle, seed) ? high : low) = middle;
    }
    return high;
  };
  const double first = least_target(1);
  EXPECT_EQ(least_target(1), first);
  EXPECT_NE(least_target(2), first);
  EXPECT_NEAR(least_target(2), misfit.evaluate(start, {})->chi2(), 0.05);
}

}  // namespace
}  // namespace ohmlens
