#include "derivatives.h"

#include "norms.h"
#include "ohmlens/forward/sensitivity/cross_sensitivities.h"
#include "ohmlens/forward/site_forward.h"
#include "ohmlens/inverse/data/polarization.h"
#include "ohmlens/inverse/data/tank_calibration.h"
#include "ohmlens/inverse/methods/gauss_newton.h"
#include "ohmlens/inverse/methods/sketch_model.h"
#include "ohmlens/inverse/prior/shapes.h"
#include "ohmlens/meshes/tank_domain.h"
#include "ohmlens/survey/tanks/patterns.h"
#include "small_square.h"

namespace ohmlens {
namespace {

/// sigma = exp(basis z)
ParameterMap map_of_modes(const Matrix& basis) {
  const auto values = [=](const Vector& z) -> Vector { return (basis * z).array().exp(); };
  return {values, [=](const Vector& z) -> MapDerivative {
            const Matrix jacobian = values(z).asDiagonal() * basis;
            return {[=](const Vector& v) -> Vector { return jacobian * v; },
                    [=](const Vector& w) -> Vector { return jacobian.transpose() * w; },
                    [=](const Vector& w, const Vector& v) -> Vector {
                      return jacobian.transpose() * w.cwiseProduct(basis * v);
                    }};
          }};
}

/// The second derivative is optional to the check, so this asks for it too.
void expect_exact_to_second_order(const ParameterMap& map, const Vector& x) {
  EXPECT_TRUE(map.derivative(x).second_order);
  EXPECT_TRUE(has_exact_derivatives(map, x));
}

TEST_F(SmallSquare, TheDerivativeCheckFindsAnErrorOfAThousandthInOneEntry) {
  const auto verdict = [&](int wrong_part) {
    ParameterMap map = logarithmic_map();
    map.derivative = [=](const Vector& at) -> MapDerivative {
      const Vector right = at.array().exp();
      const Vector wrong = right + 1e-3 * right[7] * Vector::Unit(64, 7);
      const Vector bends = wrong_part == 3 ? wrong : right;
      return {diagonal_map(wrong_part == 1 ? wrong : right),
              diagonal_map(wrong_part == 1 || wrong_part == 2 ? wrong : right),
              [=](const Vector& w, const Vector& u) -> Vector {
                return bends.cwiseProduct(w).cwiseProduct(u);
              }};
    };
    const testing::AssertionResult result = has_exact_derivatives(map, x);
    return std::string(result ? "exact" : result.message());
  };
  EXPECT_EQ(verdict(0), "exact");
  EXPECT_THAT(verdict(1), testing::EndsWith("in the first derivative"));
  EXPECT_THAT(verdict(2), testing::EndsWith("under the transpose"));
  EXPECT_THAT(verdict(3), testing::EndsWith("in the second derivative"));

  ParameterMap steep = logarithmic_map();
  steep.derivative = [](const Vector& at) {
    return logarithmic_map().derivative(at.array() + 1e-4);
  };
  EXPECT_FALSE(has_exact_derivatives(Misfit(model, protocol, data, steep), x, single_precision));
}

TEST_F(SmallSquare, ElementwiseMapsHaveExactDerivatives) {
  const ParameterLayout layout{40, 56, 8};
  expect_exact_to_second_order(logarithmic_map(), x);
  expect_exact_to_second_order(bounded_map(0.1, 2), x);
  expect_exact_to_second_order(level_set_map(0.1, 1, 0.5), x);
  expect_exact_to_second_order(polarization_map(20), 3 * x);
  for (const LogBounds& bounds : {LogBounds{-0.4, 0.6, layout}, LogBounds{-infinity, 0.2, layout},
                                  LogBounds{0, infinity, layout}}) {
    expect_exact_to_second_order(bounds.map(), x);
  }
}

TEST(LogBounds, AreInvertedBetweenThemAndLeaveTheContactsFree) {
  const LogBounds bounds{-3, -1, {3, 4, 1}};
  const Vector logs{{-2.99, -2.3, -1.7, -1.01, 4}};
  EXPECT_TRUE(bounds.map().values(bounds.unknowns_of(logs)).array().log().isApprox(logs.array()));
  EXPECT_TRUE(bounds.map()
                  .values(Vector{{-50, 50, -50, 50, 50}})
                  .array()
                  .log()
                  .isApprox(Eigen::ArrayXd{{-3, -1, -3, -1, 50}}));
}

TEST_F(SmallSquare, ThePhasesOfALevelSetHaveExactDerivatives) {
  const ParameterLayout layout{40, 56, 8};
  const ParameterMap phases =
      phase_map(layout, Eigen::ArrayXd::LinSpaced(56, 0.3, 1), x, LevelSetOptions());
  Vector z = normal_vector(64 + 3, random);
  EXPECT_TRUE(has_exact_derivatives(phases, z));
  // Far inside a phase, and with no other change, a cell has that phase's contrast.
  z.setZero();
  z.head(2) << -20, 20;
  EXPECT_TRUE((phases.values(z) - x).head(2).array().exp().isApprox(Eigen::Array2d(0.1, 10)));
}

TEST_F(SmallSquare, TheMisfitHasExactDerivativesOnEveryScaleRouteAndMap) {
  data.flaws[5] = Flaw::no_value;
  data.values[5] = missing;
  for (const auto& [map, at] : {std::pair(logarithmic_map(), x),
                                {bounded_map(0.1, 2), x},
                                {level_set_map(0.1, 1, 2), x},
                                {LogBounds{-0.4, 0.6, domain.layout()}.map(), x},
                                {map_of_modes(0.4 * normal_matrix(64, 5, random)), x.head(5)}}) {
    for (const DataScale scale : {DataScale::linear, DataScale::logarithmic}) {
      const Misfit by_solves(model, protocol, data, map, {scale, Sensitivities::adjoint});
      EXPECT_TRUE(by_solves.provides(Curvature::hessian));
      EXPECT_TRUE(has_exact_derivatives(by_solves, at));
      EXPECT_TRUE(has_exact_derivatives(by_solves, at, double_precision, Sample{{1, 5, 6}}));
      EXPECT_TRUE(
          has_exact_derivatives(Misfit(model, protocol, data, map, {scale}), at, single_precision));
    }
  }
}

TEST_F(SmallSquare, AMapOfFewUnknownsIsFittedByGaussNewton) {
  const ParameterMap map = map_of_modes(0.4 * normal_matrix(64, 5, random));
  const Vector truth = normal_vector(5, random);
  data = with_uniform_noise(simulate(model, protocol, map.values(truth)), 1e-4, 1);
  // Some of these readings change their sign, which on the logarithmic scale is a ridge to cross.
  const Misfit objective(model, protocol, data, map, {DataScale::linear});
  const Fit fit =
      gauss_newton(objective, Smoothness(Roughness{{}, Vector::Ones(5)}), Vector::Zero(5),
                   {.target_chi2 = 2}, with_norm(Norm::l2), always_proceed);
  EXPECT_EQ(fit.outcome.status, Status::converged);
  EXPECT_TRUE(fit.x.isApprox(truth, 0.01)) << fit.x - truth;
  EXPECT_EQ(fit.misfit->jacobian_times_columns(Matrix::Identity(5, 5)).rows(), 126);
}

/// Seigel: a chargeability m lowers ln sigma by m, and the apparent one is the rise of ln R.
TEST_F(SmallSquare, ThePolarizationResponseIsTheDerivativeOfTheLogResistances) {
  const Vector conductivity = x.array().exp();
  const Fit fit = fit_of(misfit({.sensitivities = Sensitivities::adjoint}));
  const ResponseOfModel respond = polarization_response(fit, conductivity);
  const std::shared_ptr<Response> response = respond(v);
  const Differentiable log_resistances{
      [&](const Vector& m) -> Vector {
        return simulate(model, protocol, (x - m).array().exp()).array().abs().log();
      },
      [&](const Vector&) -> Differentiable::Derivative {
        return {[&](const Vector& m) { return response->jacobian_times(m); },
                [&](const Vector& w) { return response->transpose_times(w); }};
      }};
  EXPECT_TRUE(has_exact_derivatives(log_resistances, Vector::Zero(64)));
  EXPECT_EQ(response->readings(), response->jacobian_times(v));
  EXPECT_TRUE(respond(Vector::Constant(64, 7))->readings().isConstant(7, 1e-9));

  const Observations charges = with_uniform_noise(Vector::Constant(126, 7), 0.1, 1);
  for (const DataScale scale : {DataScale::linear, DataScale::logarithmic}) {
    const Misfit objective(model, protocol, charges, polarization_map(7),
                           {scale, Sensitivities::adjoint, true, {}, respond});
    EXPECT_TRUE(has_exact_derivatives(objective, 0.2 * v));
  }
}

TEST(TankCalibration, HasAnExactJacobianAndAppliesItsGains) {
  TankOptions options;
  options.radius = 1;
  const Domain domain = domain_of(tank_of(options, 8), {.cell_size = 2, .refinement = 0.5});
  const ForwardModel model(discretize_tank(domain, subdomain_of(domain), 0));
  Random random(1);
  for (const char* currents : {"adjacent", "trigonometric"}) {  // with and without a sink
    Protocol protocol{named_patterns(currents, 8).value().sparseView(),
                      named_patterns("adjacent", 8).value().sparseView()};
    for (int reading = 0; reading < 8 * protocol.currents.cols(); ++reading) {
      protocol.readings.push_back({reading / 8, reading % 8});
    }
    for (const bool calibrates : {false, true}) {
      const TankCalibration tank(model, protocol, calibrates);
      const Differentiable readings{
          [&](const Vector& y) { return tank.predict(y).readings; },
          [&](const Vector& y) -> Differentiable::Derivative {
            const Matrix jacobian = tank.jacobian(y, tank.predict(y));
            return {[=](const Vector& v) -> Vector { return jacobian * v; },
                    [=](const Vector& w) -> Vector { return jacobian.transpose() * w; }};
          }};
      const Vector y = 0.2 * normal_vector(tank.size(), random);
      EXPECT_TRUE(has_exact_derivatives(readings, y)) << currents << calibrates;
      EXPECT_TRUE(simulate(model, tank.as_applied(y), tank.log_conductivity(y).array().exp())
                      .isApprox(readings.values(y), 1e-10));
    }
  }
}

/// Keeps the first right-hand side of a step, which from no departure is minus half the gradient.
struct ListeningPrior : Smoothness {
  using Smoothness::Smoothness;

  Vector solve(const Vector& b) const override {
    first = first.size() > 0 ? first : b;
    return Smoothness::solve(b);
  }

  mutable Vector first;
};

TEST_F(SmallSquare, TheSketchModelStepsAlongItsExactGradient) {
  // A step starts from no change, so the map itself is moved to reach any other.
  const ParameterMap bounded = bounded_map(0.1, 2);
  Vector shift = Vector::Zero(64);
  const ParameterMap moved{[&](const Vector& at) { return bounded.values(at + shift); },
                           [&](const Vector& at) { return bounded.derivative(at + shift); }};
  const System system(model, bounded.values(x));
  const SparseMatrix receivers = protocol.measurements.middleCols(4, 3);
  const Fields sources = system.fields(protocol.currents.leftCols(2));
  const SketchModel sketch(
      moved, x, cross_sensitivities(model.discretization(), system.fields(receivers), sources),
      Matrix(receivers.transpose() * model.electrode_potentials(sources)).reshaped(),
      normal_vector(6, random));
  const Differentiable sketched_misfit{
      [&](const Vector& change) -> Vector {
        shift = change;
        return Vector::Constant(1, sketch.misfit(Vector::Zero(64)));
      },
      [&](const Vector& change) -> Differentiable::Derivative {
        shift = change;
        const ListeningPrior prior(domain.parameter_mesh);
        sketch.step_towards(0, prior, Vector::Zero(64));
        const Vector gradient = -2 * prior.first;
        return {[=](const Vector& u) -> Vector { return gradient.transpose() * u; },
                [=](const Vector& w) -> Vector { return w[0] * gradient; }};
      }};
  EXPECT_TRUE(has_exact_derivatives(sketched_misfit, 0.5 * v, single_precision));
}

}  // namespace
}  // namespace ohmlens
