#include "ohmlens/inverse/misfit.h"

#include "ohmlens/forward/simulate.h"
#include "ohmlens/inverse/appraisal.h"
#include "ohmlens/inverse/smoothness.h"
#include "ohmlens/inverse/synthetic.h"
#include "ohmlens/meshes/box_domain.h"
#include "ohmlens/survey/reference_survey.h"
#include "support.h"

namespace ohmlens {
namespace {

struct SmallSquare : testing::Test {
  Misfit misfit(const MisfitOptions& options) const {
    return {model, protocol, data, logarithmic_map(), options};
  }

  Random random{8};
  Survey survey = square_reference_survey(8);  // 9 sources on 6 electrodes, 14 receivers
  Protocol protocol = protocol_of(survey, VoltageReference::mean_of_receivers);
  ForwardModel model{discretize(box_domain(2, 8, 1, survey.electrodes), 1)};
  Observations data = with_uniform_noise(simulate(model, protocol, Vector::Ones(64)), 0.05, 1);
  Vector x = 0.5 * normal_vector(64, random);
  Vector v = normal_vector(64, random);
};

TEST_F(SmallSquare, GradientsPassTheTaylorTest) {
  data.flaws[5] = Flaw::no_value;
  data.values[5] = missing;
  for (const ParameterMap& map : {logarithmic_map(), bounded_map(0.1, 2)}) {
    for (const DataScale scale : {DataScale::linear, DataScale::logarithmic}) {
      for (const Sensitivities route : {Sensitivities::reciprocal, Sensitivities::adjoint}) {
        const Misfit objective(model, protocol, data, map, {scale, route});
        const auto here = objective.at(x)->exact();
        const auto remainder = [&](double step) {
          return objective.at(x + step * v)->exact()->value() - here->value() -
                 step * here->gradient().dot(v);
        };
        EXPECT_NEAR(std::log10(remainder(3e-3) / remainder(3e-4)), 2, 0.05);
      }
    }
  }
}

TEST_F(SmallSquare, GaussNewtonCurvatureIsTheHessianAtAPerfectFit) {
  data.values = simulate(model, protocol, x.array().exp());
  const Misfit objective = misfit({DataScale::logarithmic, Sensitivities::adjoint});
  const auto gradient = [&](double step) {
    return Vector(objective.at(x + step * v)->exact()->gradient());
  };
  EXPECT_TRUE(objective.at(x)
                  ->exact()
                  ->apply(Curvature::gauss_newton, v)
                  .isApprox((gradient(1e-5) - gradient(-1e-5)) / 2e-5, 1e-6));
  EXPECT_FALSE(objective.provides(Curvature::hessian));
}

TEST_F(SmallSquare, CoverageIsTheResidualsChangePerLogConductivityAndArea) {
  const Mesh mesh = box_domain(2, 8, 1, {}).parameter_mesh;
  const auto coverage_by = [&](Sensitivities route) {
    const Misfit objective = misfit({DataScale::logarithmic, route});
    return coverage(*objective.point(x)->all_readings(), mesh, x.array().exp());
  };
  const Misfit objective = misfit({});
  Vector expected(64);
  for (int cell = 0; cell < 64; ++cell) {
    const auto residuals = [&](double step) {
      return objective.point(x + step * Vector::Unit(64, cell))->all_readings()->residuals();
    };
    expected[cell] =
        64 * std::sqrt(((residuals(1e-5) - residuals(-1e-5)) / 2e-5).cwiseAbs2().mean());
  }
  EXPECT_TRUE(coverage_by(Sensitivities::reciprocal).isApprox(expected, 1e-5));
  // Sixteen probes leave each cell a relative deviation of at most sqrt(2 / 16) / 2 = 0.18.
  EXPECT_NEAR(coverage_by(Sensitivities::adjoint).cwiseQuotient(expected).mean(), 1, 0.18);
}

TEST(ModelError, IsRelativeToTheBestUniformModel) {
  const Eigen::Vector2d truth(1, 100);
  EXPECT_NEAR(model_error(Eigen::Vector2d(10, 10), truth), 1, 1e-12);
  EXPECT_NEAR(model_error(Eigen::Vector2d(1, 10), truth), std::sqrt(0.5), 1e-12);
}

TEST_F(SmallSquare, SubsetsAverageToTheExactMisfit) {
  data.errors = data.errors.array() * normal_vector(data.errors.size(), random).array().exp();
  const Misfit objective = misfit({DataScale::logarithmic, Sensitivities::adjoint});
  const auto point = objective.at(x);
  double value = 0;
  Vector gradient = Vector::Zero(64);
  for (std::uint64_t first = 0; first < objective.n_terms(); first += 3) {
    const auto part = point->on({{first, first + 1, first + 2}});
    value += part->value() / 3;
    gradient += part->gradient() / 3;
  }
  EXPECT_NEAR(value / point->exact()->value(), 1, 1e-10);
  EXPECT_TRUE(gradient.isApprox(point->exact()->gradient(), 1e-9));
}

TEST_F(SmallSquare, MixturesAreUnbiasedUnderSeparableErrors) {
  for (Index i = 0; i < data.errors.size(); ++i) {
    data.errors[i] *= (1 + protocol.readings[i].source) * (3 + protocol.readings[i].measurement);
  }
  for (const SourceSampling sampling : {SourceSampling::hutchinson, SourceSampling::gaussian}) {
    const Misfit objective = misfit({DataScale::linear, Sensitivities::adjoint, sampling});
    const auto point = objective.at(x);
    const Sample sample = draw_sample(objective.n_terms(), 20'000, random);
    // The relative variance of one mixture is at most 2.
    EXPECT_NEAR(point->on(sample)->value() / point->exact()->value(), 1,
                4 * std::sqrt(2.0 / 20'000));
    EXPECT_EQ(point->on({{7}})->value(), point->on({{7}})->value());
  }
}

TEST_F(SmallSquare, MixturesAreRefusedWhereTheyWouldBeBiased) {
  const MisfitOptions mixed{DataScale::linear, Sensitivities::adjoint, SourceSampling::gaussian};
  EXPECT_THAT([&] { misfit({.sampling = SourceSampling::gaussian}); },
              is_refused_with("logarithmic"));
  data.errors[17] *= 2;
  EXPECT_THAT([&] { misfit(mixed); }, is_refused_with("use subsets"));
  data.errors[17] /= 2;
  data.flaws[17] = Flaw::no_value;
  EXPECT_THAT([&] { misfit(mixed); }, is_refused_with("use subsets"));
}

TEST_F(SmallSquare, WorkFollowsTheCostFormula) {
  const Misfit objective = misfit({DataScale::linear, Sensitivities::adjoint});
  const double before = objective.work();
  const auto point = objective.at(x);
  const auto pair = point->on({{0, 4}});
  pair->gradient();
  pair->gradient();
  pair->apply(Curvature::gauss_newton, v);
  EXPECT_EQ(objective.work() - before, 2 * (1 + 1 + 2));
  point->exact();
  EXPECT_EQ(objective.work() - before, 8 + 6);
  EXPECT_EQ(objective.at(1e3 * x), nullptr);
}

TEST(Smoothness, IsTheIntegralOfTheSquaredGradient) {
  const Mesh mesh = box_domain(2, 50, 1, {}).parameter_mesh;
  Vector ramp(mesh.n_cells());
  for (int cell = 0; cell < mesh.n_cells(); ++cell) {
    ramp[cell] = 3 * (mesh.centre(cell).x() - 0.5);
  }
  const Smoothness smoothness(mesh);
  EXPECT_NEAR(smoothness.roughness(ramp), 9 * 49 / 50.0 + 9 / 12.0 / 2, 1e-3);
  EXPECT_TRUE(smoothness.solve(smoothness.times(ramp)).isApprox(ramp, 1e-8));
}

}  // namespace
}  // namespace ohmlens
