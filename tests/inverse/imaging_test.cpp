#include <fstream>

#include "ohmlens/inverse/imaging/conditioned_field.h"
#include "ohmlens/inverse/imaging/image_grid.h"
#include "ohmlens/inverse/imaging/linear_readings.h"
#include "ohmlens/inverse/imaging/network.h"
#include "ohmlens/inverse/prior/smoothness.h"
#include "ohmlens/meshes/site_domain.h"
#include "small_square.h"

namespace ohmlens {
namespace {

/// The probes are those of experiments/imaging/network.py.
void expect_what_pytorch_gave(int dimension, const ImageShape& shape, const std::string& name) {
  const Matrix inputs = Matrix::NullaryExpr(shape.size(), 8, [&](Index pixel, Index channel) {
    return std::sin(0.01 * static_cast<double>(channel * shape.size() + pixel));
  });
  const Vector outputs = Network::of_dimension(dimension)(inputs, shape).reshaped();
  std::ifstream file(source_file("tests/inverse/" + name));
  for (Index i = 0; i < outputs.size(); i += 37) {
    double expected = missing;
    file >> expected;
    EXPECT_NEAR(outputs[i], expected, 0.01) << i;  // its weights are stored in half precision
  }
}

TEST(Network, GivesWhatPyTorchGave) {
  expect_what_pytorch_gave(2, {24, 1, 16}, "profile_probe.txt");
  expect_what_pytorch_gave(3, {12, 8, 12}, "volume_probe.txt");
}

TEST(Network, KnowsInputsThatItNeverSaw) {
  Matrix inputs = Matrix::Zero(64, 8);
  inputs.col(4).setConstant(0.2);  // the mean of the rows' numbers
  EXPECT_TRUE(Network::of_dimension(2).has_seen_the_like(inputs));
  inputs.col(3).setConstant(-4);  // readings that see nothing
  EXPECT_FALSE(Network::of_dimension(2).has_seen_the_like(inputs));
}

TEST(ConditionedField, IsThePosteriorOfItsPrecision) {
  Random random;
  const Matrix root = normal_vector(30, random).reshaped(5, 6);
  const Covariance field{6, [&](const Matrix& z) -> Matrix { return root * z; },
                         [&](const Matrix& x) -> Matrix { return root.transpose() * x; }};
  const ConditionedField given(field, Vector{{missing, 2, missing, -1, missing}}, 0.5);
  Matrix precision = (root * root.transpose()).llt().solve(Matrix::Identity(5, 5));
  precision.diagonal() += Vector{{0, 4, 0, 4, 0}};
  const Vector pull = normal_vector(5, random);
  const Vector moved = given.covariance().times(pull);
  EXPECT_LT((precision * given.mean() - Vector{{0, 8, 0, -4, 0}}).norm(), 1e-9);
  EXPECT_LT((precision * moved - pull).norm(), 1e-9);
  EXPECT_LT((field.times(given.with_their_pull(pull)) - given.mean() - moved).norm(), 1e-9);
}

struct Evidence : SmallSquare {
  Evidence() { data = with_uniform_noise(simulate(model, protocol, Vector::Ones(64)), 1e-4, 1); }

  const Vector is_first_half =
      Vector::LinSpaced(64, 0, 2).array().floor().cwiseEqual(0).cast<double>();
  const std::array<Covariance, 2> halves{is_first_half * white_noise(64),
                                         Vector(1 - is_first_half.array()) * white_noise(64)};
};

TEST_F(Evidence, FindsTheVariancesThatAFieldWasDrawnWith) {
  const auto at_truth = misfit({}).evaluate(Vector::Zero(64), {});
  constexpr int n_draws = 40;
  Vector mean = Vector::Zero(2);
  for (int draw = 0; draw < n_draws; ++draw) {
    const Vector field = (3 * halves[0] + halves[1]).colour(normal_vector(128, random));
    const LinearReadings readings(*at_truth, field, halves[0], 1000);
    mean += readings.likeliest_factors(
                std::array{readings.spread_by(halves[0]), readings.spread_by(halves[1])}) /
            n_draws;
  }
  EXPECT_NEAR(mean[0], 9, 1.5);
  EXPECT_NEAR(mean[1], 1, 0.2);
}

TEST_F(Evidence, DrawsErrorsOfThePosteriorsVariance) {
  const auto at_truth = misfit({}).evaluate(Vector::Zero(64), {});
  const Covariance field = 0.01 * white_noise(64);
  const LinearReadings readings(*at_truth, Vector::Zero(64), field, 1000);
  const Matrix jacobian = at_truth->jacobian_times_columns(Matrix::Identity(64, 64));
  const Matrix precision =
      jacobian.transpose() * jacobian / readings.weight() + 1e4 * Matrix::Identity(64, 64);
  const Vector exact = precision.llt().solve(Matrix::Identity(64, 64)).diagonal();
  const Vector drawn = readings.errors_under(field, readings.spread_by(field), 4000, random)
                           .cwiseAbs2()
                           .rowwise()
                           .mean();
  EXPECT_LT((drawn.cwiseQuotient(exact).array() - 1).abs().maxCoeff(), 0.1);
  EXPECT_LT(exact.minCoeff(), 0.5e-4);  // the readings do narrow it
}

struct GridOfAHill : testing::Test {
  static Survey hill() {
    Survey line = line_survey(Array::wenner, 24, 7);
    for (Position& electrode : line.electrodes) {
      electrode.z() = 3 * std::sin(electrode.x() / 9);
    }
    return line;
  }

  Survey survey = hill();
  Site site = settle_site(survey);
  Domain domain = domain_of(site, survey);
  ImageGrid grid{site, survey, domain.parameter_mesh};
};

TEST_F(GridOfAHill, FollowsTheTerrainAndKeepsConstants) {
  const Vector depths = at_cell_centres(domain.parameter_mesh, site.depth_of);
  EXPECT_LT((grid.image_of(Vector::Ones(depths.size())).array() - 1).abs().maxCoeff(), 1e-12);
  EXPECT_LT((grid.cells_of(Vector::Ones(grid.size())).array() - 1).abs().maxCoeff(), 1e-12);
  const Vector image =
      grid.at_pixels([&](const Eigen::Array3d& place) { return grid.depth_at(place[0]); });
  const Eigen::ArrayXd misses = domain.layout().model(Vector(grid.cells_of(image) - depths));
  EXPECT_LT((domain.layout().model(depths).array() < 12).select(misses, 0).abs().maxCoeff(), 0.15);
}

TEST_F(GridOfAHill, HasFieldsOfUnitVarianceWithTheirTransposes) {
  const Index count = domain.parameter_mesh.n_cells();
  Random random;
  const Covariance sum = normal_vector(count, random) * grid.field(3, 2, 1) +
                         0.3 * white_noise(count) +
                         covariance_of(std::make_shared<Smoothness>(domain.parameter_mesh));
  const Vector z = normal_vector(sum.n_normals, random);
  const Vector x = normal_vector(count, random);
  EXPECT_NEAR(x.dot(sum.colour(z).col(0)) / z.dot(sum.transposed(x).col(0)), 1, 1e-9);
  for (Index cell = 0; cell < count; cell += 50) {
    EXPECT_NEAR(grid.field(200, 2000).transposed(Vector::Unit(count, cell)).squaredNorm(), 1, 0.03);
  }
}

}  // namespace
}  // namespace ohmlens
