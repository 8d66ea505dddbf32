#include "ohmlens/base/random.h"
#include "ohmlens/forward/linear/sparse_root.h"
#include "ohmlens/forward/sensitivity/calibrated_response.h"
#include "ohmlens/forward/sensitivity/cell_tree.h"
#include "ohmlens/forward/sensitivity/dense_jacobian.h"
#include "readings.h"

namespace ohmlens {
namespace {

/// The parameter is the number of lines.
struct CoarseGround : testing::TestWithParam<int> {
  Survey survey = GetParam() == 1 ? line_survey(Array::pole_dipole, 24, 6)
                                  : grid_survey(Array::dipole_dipole, GetParam(), 7, 3);
  Site site = settle_site(survey);
  Protocol protocol = protocol_of(survey);
  Domain domain = domain_of(site, survey);
  ForwardModel model =
      with_coarse_model(ForwardModel(discretize_site(domain, site, survey)), domain, site, survey);
  Random random{4};
  Vector conductivity = at_cell_centres(domain.parameter_mesh, [](const Position& point) {
    return 0.01 * std::exp(1.5 * std::sin(point.sum() / 3));
  });

  std::unique_ptr<Response> coarse_at(const Vector& values) const {
    return reciprocal_response(System(*model.coarse(), values), protocol);
  }
};

TEST_P(CoarseGround, TheTreeKeepsLinearFunctionsWhole) {
  const CellTree& tree = *model.coarse()->cell_tree();
  const Vector linear = tree.roots_of_sizes().cwiseProduct(at_cell_centres(
      domain.parameter_mesh, [](const Position& point) { return 50 + point.x() - 2 * point.y(); }));
  const Vector slots = tree.lifted(linear);
  double at_roots = 0;
  for (const Index root : tree.roots()) {
    at_roots += slots.segment<CellTree::n_slots>(CellTree::n_slots * root).squaredNorm();
  }
  EXPECT_NEAR(at_roots / linear.squaredNorm(), 1, 1e-5);
}

TEST_P(CoarseGround, TheCompressedJacobianIsWithinAFewPercentOfTheDenseOne) {
  for (const ForwardModel& either : {*model.coarse(), model}) {
    const System system(either, conductivity);
    const auto response = reciprocal_response(system, protocol, {.is_compressed = true});
    const Vector inverses = response->readings().cwiseInverse();
    const Matrix relative =
        inverses.asDiagonal() * dense_jacobian(system, protocol) * conductivity.asDiagonal();
    const Vector rough = normal_vector(conductivity.size(), random);
    const Vector smooth = conductivity.array().log();
    for (const Vector& change : {rough, smooth}) {
      EXPECT_TRUE(inverses.cwiseProduct(response->jacobian_times(conductivity.cwiseProduct(change)))
                      .isApprox(relative * change, 0.03));
    }
    const Eigen::ArrayXd ratios =
        (response->normal_diagonal(inverses.cwiseAbs2()).array() * conductivity.array().square() /
         relative.colwise().squaredNorm().transpose().array())
            .sqrt()
            .head(domain.n_model_cells);
    EXPECT_LT(ratios.log().abs().mean(), 0.15);
  }
}

TEST_P(CoarseGround, TheProductsAreTransposesAndTakeSeveralColumns) {
  const auto response = coarse_at(conductivity);
  const Matrix v = normal_matrix(conductivity.size(), 35, random);
  const Matrix w = normal_matrix(response->readings().size(), 35, random);
  const Matrix images = response->jacobian_times_columns(v);
  const Matrix pulls = response->transpose_times_columns(w);
  EXPECT_TRUE((w.transpose() * images).isApprox(pulls.transpose() * v, 1e-10));
  EXPECT_TRUE(images.col(33).isApprox(response->jacobian_times(v.col(33)), 1e-10));
  EXPECT_TRUE(pulls.col(33).isApprox(response->transpose_times(w.col(33)), 1e-10));
}

TEST_P(CoarseGround, ACheckMakesTheReadingsExactThereAndCloseNearby) {
  CalibratedResponse here(model, protocol, conductivity, coarse_at(conductivity),
                          {.anchor = conductivity});
  here.check();
  EXPECT_TRUE(here.readings().isApprox(simulate(model, protocol, conductivity), 1e-12));
  EXPECT_TRUE(here.doubts().isZero());

  const Vector nearby = conductivity.array().pow(1.05);
  const Vector exact = simulate(model, protocol, nearby);
  const auto error_with = [&](Calibration calibration) {
    calibration.anchor = nearby;
    const CalibratedResponse there(model, protocol, nearby, coarse_at(nearby), calibration);
    return (there.readings().array() / exact.array() - 1).matrix().norm();
  };
  EXPECT_LT(error_with(here.calibration().carried_on()), 0.2 * error_with({}));
}

TEST_P(CoarseGround, AKeptJacobianIsExactUnderACommonFactorAndCloseNearby) {
  const Calibration calibration{.anchor = conductivity};
  const std::shared_ptr<Response> kept = coarse_at(conductivity);
  const auto error_at = [&](const Vector& moved) {
    EXPECT_TRUE(calibration.is_anchored_near(moved));
    CalibratedResponse there(model, protocol, moved, kept, calibration);
    const auto fresh = coarse_at(moved);
    EXPECT_TRUE(there.readings().isApprox(fresh->readings(), 1e-9));
    const Vector pulls = fresh->readings().cwiseInverse();
    const Vector expected = fresh->transpose_times(pulls).cwiseProduct(moved);
    return (there.transpose_times(pulls).cwiseProduct(moved) - expected).norm() / expected.norm();
  };
  EXPECT_LT(error_at(1.08 * conductivity), 1e-3);
  const Vector change = 0.05 * normal_vector(conductivity.size(), random);
  EXPECT_LT(error_at(conductivity.array() * change.array().exp()), 0.1);
  EXPECT_FALSE(calibration.is_anchored_near(conductivity.array() * (4 * change).array().exp()));
}

TEST_P(CoarseGround, ASolveCountsByItsShareOfTheUnknowns) {
  const Discretization& patches = model.discretization();
  coarse_at(conductivity);
  EXPECT_NEAR(model.cost().solves,
              1.0 * std::ssize(electrodes_in(protocol)) * patches.n_wavenumbers() *
                  model.coarse()->discretization().n_unknowns / patches.n_unknowns,
              1);
  EXPECT_EQ(model.counted_apart().cost().solves, 0);
}

INSTANTIATE_TEST_SUITE_P(, CoarseGround, testing::Values(1, 2));

TEST(Potentials, OfAllElectrodesAreThoseOfTheirFields) {
  Survey survey = line_survey(Array::pole_pole, 70, 3);
  const Site site = settle_site(survey);
  const ForwardModel model(discretize_site(domain_of(site, survey), site, survey));
  Random random;
  const System system(model, normal_vector(model.n_parameters(), random).array().exp());
  const SparseMatrix currents = Matrix::Identity(70, 70).sparseView();
  EXPECT_TRUE(system.potentials(currents).isApprox(
      model.electrode_potentials(system.fields(currents)), 1e-12));
}

TEST(SparseRoot, InvertsMatricesOfTwoPatternsByColumnsAndByStrips) {
  constexpr int side = 22;  // large enough for threads
  constexpr int size = side * side * side;
  SharedAnalysis shared;
  Random random;
  for (const auto& [weight, stride] : {std::pair(1.0, side), {3.0, side}, {1.0, side + 1}}) {
    std::vector<Triplet> entries;
    for (int i = 0; i < size; ++i) {
      entries.emplace_back(i, i, 6.1 * weight);
      for (const int j : {i - 1, i - stride, i - side * side}) {
        if (j >= 0) {
          entries.insert(entries.end(), {{i, j, -weight}, {j, i, -weight}});
        }
      }
    }
    const SparseMatrix matrix = sparse_matrix(size, size, entries);
    const SparseRoot root(matrix, shared);
    for (const Index count : {1, 11}) {
      const Matrix loads = normal_matrix(size, count, random);
      EXPECT_TRUE((matrix * root.solve_transposed(root.solve(loads))).isApprox(loads, 1e-12));
    }
  }
}

}  // namespace
}  // namespace ohmlens
