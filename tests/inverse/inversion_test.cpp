#include <Eigen/Cholesky>

#include "norms.h"
#include "ohmlens/base/by_columns.h"
#include "ohmlens/base/dense.h"
#include "ohmlens/forward/simulate.h"
#include "ohmlens/forward/site_forward.h"
#include "ohmlens/inverse/appraisal/resolution.h"
#include "ohmlens/inverse/data/synthetic.h"
#include "ohmlens/inverse/methods/gauss_newton.h"
#include "ohmlens/inverse/methods/regularized_step.h"
#include "ohmlens/inverse/methods/subsampled_gauss_newton.h"
#include "ohmlens/inverse/prior/smoothness.h"
#include "ohmlens/meshes/ground.h"
#include "ohmlens/survey/geometry/site_factors.h"
#include "support.h"

namespace ohmlens {
namespace {

/// A disc of 10 ohm m in 100 ohm m, simulated on a mesh of its own with 2% noise.
struct BuriedDisc : testing::Test {
  BuriedDisc() {
    const GroundModel truth = mesh_ground(site, survey, {}, ground);
    clean = simulate(ForwardModel(discretize_site(truth.domain, site, survey)), protocol,
                     truth.conductivity);
    data.errors = 0.02 * clean.cwiseAbs();
    data.values = with_noise(clean, data.errors, 1);
    data.flaws.resize(clean.size(), Flaw::none);
  }

  Fit invert(Norm norm = Norm::robust) {
    return gauss_newton(misfit.emplace(model, protocol, data, logarithmic_map()), smoothness, start,
                        stopping, with_norm(norm), observer);
  }

  double error_of(const Fit& fit) const {
    Vector truth(domain.n_model_cells);
    for (int cell = 0; cell < truth.size(); ++cell) {
      truth[cell] = ground.conductivity_at(site, domain.parameter_mesh.centre(cell));
    }
    return model_error(fit.x.head(truth.size()).array().exp(), truth);
  }

  Survey survey = line_survey(Array::dipole_dipole, 28, 10);
  Site site = site_of(survey);
  Protocol protocol = protocol_of(survey);
  Ground ground{.conductivity = [](const Position& point) {
    return (point - Position(25, 0, -4)).norm() < 3 ? 0.1 : 0.01;
  }};
  Vector clean;
  Observations data;
  Domain domain = domain_of(site, survey);
  ForwardModel model{discretize_site(domain, site, survey)};
  Smoothness smoothness{domain.parameter_mesh};
  Vector start = Vector::Constant(domain.parameter_mesh.n_cells(), std::log(0.015));
  FitStopping stopping;
  FitObserver observer = [](const FitIteration&) { return Control::proceed; };
  std::optional<Misfit> misfit;
};

TEST_F(BuriedDisc, IsRecoveredAtTheTarget) {
  const Fit fit = invert();
  EXPECT_EQ(fit.outcome.status, Status::converged);
  EXPECT_NEAR(data.chi2(fit.misfit->predicted()), 1, 0.05);
  EXPECT_LE(fit.iterations, 6);
  EXPECT_LT(error_of(fit), 0.6);
  EXPECT_TRUE(fit.outliers.empty());
}

TEST_F(BuriedDisc, AimingBelowTheTargetLowersTheModelError) {
  // If the aim made no difference, eight draws of the noise would all favour it once in 256 times.
  for (int seed = 1; seed <= 8; ++seed) {
    data.values = with_noise(clean, data.errors, seed);
    stopping = FitStopping();
    const Fit at_target = invert();
    stopping = stopping.for_ground();
    const Fit at_aim = invert();
    EXPECT_EQ(at_aim.outcome.status, Status::converged);
    EXPECT_LT(error_of(at_aim), error_of(at_target)) << seed;
  }
}

TEST_F(BuriedDisc, ErrorsThatAreTooSmallStallAtAGoodModelWithAllReadings) {
  data.errors /= 10;
  const Fit fit = invert();
  EXPECT_EQ(fit.outcome.status, Status::stalled);
  EXPECT_THAT(fit.outcome.reason, testing::HasSubstr("scatter"));
  EXPECT_LT(error_of(fit), 0.6);
  EXPECT_TRUE(fit.outliers.empty());
}

TEST_F(BuriedDisc, OutliersAreFoundAndLeftOut) {
  const std::vector<Index> spoilt{10, 58, 111, 140, 199};
  for (const Index reading : spoilt) {
    const double factor = reading % 2 == 0 ? 20 : 0.2;
    data.values[reading] *= factor;
    data.errors[reading] *= factor;
  }
  EXPECT_EQ(invert(Norm::l2).outcome.status, Status::stalled);
  const Fit fit = invert();
  EXPECT_EQ(fit.outcome.status, Status::converged);
  EXPECT_EQ(fit.outliers, spoilt);
  EXPECT_LT(error_of(fit), 0.6);
}

TEST_F(BuriedDisc, AnInterruptedFitReportsTheChi2OfTheReadingsInUse) {
  data.values[58] *= 20;
  data.errors[58] *= 20;
  observer = [](const FitIteration& iteration) {
    return iteration.index < 1 ? Control::proceed : Control::stop;
  };
  const Fit fit = invert();
  EXPECT_EQ(fit.outcome.status, Status::interrupted);
  ASSERT_EQ(fit.outliers, std::vector<Index>{58});
  data.flaws[58] = Flaw::outlier;
  EXPECT_NEAR(fit.misfit->chi2() / data.chi2(fit.misfit->predicted()), 1, 1e-10);
}

TEST_F(BuriedDisc, ItsDataSpaceGivesTheResidualsOfTheRegularizedStep) {
  const Fit fit = invert();
  MisfitEvaluation& evaluation = *fit.misfit;
  const Index count = data.values.size();
  constexpr double weight = 0.01;
  const RegularizedStep step =
      regularized_step(evaluation, smoothness, fit.x - start,
                       {.misfit = 0, .least_weight = weight, .tolerance = 1e-6});
  const Vector expected = -std::sqrt(count) * (evaluation.weighted_residuals() +
                                               evaluation.jacobian_times_columns(step.direction));
  for (const auto& [rank, tolerance] : {std::pair(count, 1e-4), {Index{4 * 28}, 0.15}}) {
    const DataSpace space = data_space_of(evaluation, smoothness, fit.x - start, rank, {});
    const LeaveOneOut found(space, Vector::Ones(count), weight * static_cast<double>(count));
    EXPECT_LT((found.residuals() - expected).norm(), tolerance * expected.norm()) << rank;
  }
}

TEST_F(BuriedDisc, LargeErrorsLeaveTheStartModel) {
  data.errors *= 1000;
  const Fit fit = invert();
  EXPECT_EQ(fit.outcome.status, Status::converged);
  EXPECT_EQ(fit.x, start);
}

TEST_F(BuriedDisc, EndsAtItsBudgetOrWhenAsked) {
  stopping.max_iterations = 1;
  EXPECT_EQ(invert().outcome.status, Status::budget);
  stopping.max_iterations = 9;
  observer = [](const FitIteration& iteration) {
    return iteration.index == 1 ? Control::stop : Control::proceed;
  };
  const Fit fit = invert();
  EXPECT_EQ(fit.outcome.status, Status::interrupted);
  EXPECT_EQ(fit.iterations, 1);
}

TEST_F(BuriedDisc, SubsetsOfTheSourcesReachTheTargetToo) {
  const Fit fit = subsampled_gauss_newton(misfit.emplace(model, protocol, data, logarithmic_map()),
                                          nullptr, smoothness, start, stopping, {}, observer);
  EXPECT_EQ(fit.outcome.status, Status::converged);
  EXPECT_LE(data.chi2(fit.misfit->predicted()), 1);
  EXPECT_LT(error_of(fit), 0.8);
}

/// At a fit, where H = J'J.
struct AppraisedDisc : BuriedDisc {
  Resolution resolution_up_to(Index rank) {
    return resolution_at(*fit.misfit, smoothness, weight, max_rank_of(protocol), rank, 1);
  }

  void expect_as_dense(const Resolution& found, const Matrix& normal) const {
    const Matrix inverse =
        Matrix(normal + weight * smoothness.terms().matrix()).llt().solve(identity);
    const Vector diagonal = inverse.cwiseProduct(normal).colwise().sum();
    EXPECT_LT((found.diagonal - diagonal).cwiseAbs().maxCoeff(), 1e-5);
    const Eigen::ArrayXd deviations = (inverse.diagonal() / data.n_used()).cwiseSqrt();
    EXPECT_LT(std::sqrt((found.deviations.array() / deviations - 1).square().mean()),
              1 / std::sqrt(2 * n_variance_samples));
  }

  Fit fit = invert();
  double weight = weight_at(*fit.misfit, smoothness, fit.x - start);
  Matrix identity = Matrix::Identity(start.size(), start.size());
  Matrix jacobian = fit.misfit->jacobian_times_columns(identity);
};

TEST_F(AppraisedDisc, ResolutionAndVarianceMatchTheDenseOnes) {
  const Resolution found = resolution_up_to(1000);
  EXPECT_LT(found.truncation, 0.02);
  expect_as_dense(found, jacobian.transpose() * jacobian);
}

TEST_F(AppraisedDisc, AtACutRankTheyAreThoseOfANearlyBestProjectionOfTheJacobian) {
  constexpr Index rank = 60;
  const Resolution found = resolution_up_to(rank);
  EXPECT_EQ(found.rank, rank);
  const Linearization linear(*fit.misfit, smoothness, rank);
  const Vector roots = linear.values().cwiseSqrt();
  const Matrix factor = smoothness.terms().matrix() * linear.changes() * roots.asDiagonal();
  expect_as_dense(found, factor * factor.transpose());

  // What is left out of B'B, for B = J C, in a basis of its range.
  const Matrix rows = by_columns(jacobian.transpose(),
                                 [&](const Vector& w) { return smoothness.colour_transposed(w); });
  const Matrix basis = orthonormal_columns(rows);
  const Matrix whole = basis.transpose() * rows;
  const Matrix kept = basis.transpose() * linear.directions() * roots.asDiagonal();
  const Vector values = spectrum_of(whole * whole.transpose()).values;
  const Vector lost = spectrum_of(whole * whole.transpose() - kept * kept.transpose()).values;
  EXPECT_GT(lost.minCoeff(), -1e-4 * weight);
  // Halko, Martinsson and Tropp's bound on its mean, with a third of the rank as oversampling.
  EXPECT_LT(lost.sum(), (1 + 40.0 / 19) * values.head(values.size() - 40).sum());
  const double largest_share = lost.maxCoeff() / (lost.maxCoeff() + weight);
  EXPECT_NEAR(found.truncation, largest_share, 0.1);
}

TEST(MemoryPlan, EveryWayThatFitsGivesTheSameMisfitAndGradient) {
  Survey survey = grid_survey(Array::dipole_dipole, 4, 10, 4);
  const Site site = settle_site(survey);
  const ForwardModel model(
      discretize_site(domain_of(site, survey, {.cell_size = 2, .refinement = 0.4}), site, survey));
  const Protocol protocol = protocol_of(survey);
  const Vector factors = half_space_factors(survey, site);
  for (Index i = 0; i < factors.size(); ++i) {
    survey.readings[i].resistance = (100.0 + i) / factors[i];
  }
  const Observations data = observations_of(survey, factors);
  const Vector x = Vector::Constant(model.discretization().n_parameters(), -5);
  const Misfit ample(model, protocol, data, logarithmic_map());
  const auto expected = ample.point(x)->all_readings();
  const auto planned = [&](const MisfitOptions& options) {
    const Misfit misfit(model, protocol, data, logarithmic_map(), options);
    const auto evaluation = misfit.point(x)->all_readings();
    EXPECT_NEAR(evaluation->value() / expected->value(), 1, 1e-9);
    EXPECT_TRUE(evaluation->gradient().isApprox(expected->gradient(), 1e-5));
    return misfit.plan();
  };
  const MemoryPlan in_parts =
      planned({.plan = plan_memory(model, protocol, ample.plan().bytes - 1)});
  EXPECT_EQ(in_parts.storage, Storage::dense_jacobian);
  EXPECT_LT(in_parts.max_fields, 40);
  EXPECT_LT(in_parts.bytes, ample.plan().bytes);
  // On so small a case the lean ways save nothing, so they are asked for by name.
  for (const Storage storage : {Storage::fields, Storage::nothing}) {
    EXPECT_EQ(planned({.plan = MemoryPlan{storage, 8}}).storage, storage);
  }
}

}  // namespace
}  // namespace ohmlens
