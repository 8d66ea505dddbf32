#include <Eigen/Cholesky>

#include <ranges>

#include "ohmlens/base/spectral_weights.h"
#include "ohmlens/inverse/noise/blunders.h"
#include "ohmlens/inverse/noise/error_estimate.h"
#include "support.h"

namespace ohmlens {
namespace {

/// Coefficients of deviation 3, but for the two trends, under unit noise.
struct Ridge : testing::Test {
  static constexpr Index count = 120;
  static constexpr Index rank = 30;
  static constexpr double prior_precision = 1.0 / 9;

  Ridge() {
    deviations.tail(2).setOnes();
    space.data = space.features * deviations.cwiseProduct(normal_vector(rank + 2, random)) +
                 normal_vector(count, random);
  }

  /// Of the data.
  Matrix covariance(const Vector& variances) const {
    const Matrix scaled = space.features * deviations.asDiagonal();
    return scaled * scaled.transpose() + Matrix(variances.asDiagonal());
  }

  double log_evidence(const Vector& variances) const {
    const Eigen::LDLT<Matrix> factor(covariance(variances));
    return -(space.data.dot(factor.solve(space.data)) + factor.vectorD().array().log().sum()) / 2;
  }

  Vector confidence(const ElectrodeReadings& electrodes = {}) const {
    LeaveOneOut fit(space, ones, prior_precision);
    return confidence_by_others(fit, ones, Mask::Zero(count), ones, electrodes);
  }

  Random random{7};
  Vector ones = Vector::Ones(count);
  Vector deviations = Vector::Constant(rank + 2, 3);
  DataSpace space{normal_matrix(count, rank + 2, random), {}, 2};
};

TEST_F(Ridge, MissesAreThoseOfAFitWithoutTheReadingAlsoAfterUpdates) {
  LeaveOneOut fit(space, ones, prior_precision);
  Vector variances = ones;
  variances[5] = 400;
  variances[9] = 0.25;
  fit.set_precisions(variances.cwiseInverse());
  const Matrix all = covariance(variances);
  for (const int reading : {0, 5, 9}) {
    std::vector<int> others = first_numbers(count);
    std::erase(others, reading);
    const Vector gains = Matrix(all(others, others)).ldlt().solve(Vector(all(others, reading)));
    const Miss miss = fit.miss_of(reading, 1);
    EXPECT_NEAR(miss.size, space.data[reading] - gains.dot(space.data(others)), 1e-8);
    EXPECT_NEAR(miss.variance,
                all(reading, reading) - variances[reading] - gains.dot(all(others, reading)), 1e-8);
  }
}

TEST_F(Ridge, AFewReadingsFollowTheirChangesAsTheWholeFitDoes) {
  LeaveOneOut fit(space, ones, prior_precision);
  const std::vector<int> readings{9, 0, 5};
  FewLeftOut few(fit, readings);
  Vector precisions = ones;
  for (const auto& [place, precision] : {std::pair(2, 1e-3), {0, 4}, {2, 0.5}}) {
    few.set_precision(place, precisions[readings[place]] = precision);
  }
  fit.set_precisions(precisions);
  for (const auto [place, reading] : std::views::enumerate(readings)) {
    EXPECT_NEAR(few.miss_of(place, 2).size, fit.miss_of(reading, 2).size, 1e-9);
    EXPECT_NEAR(few.miss_of(place, 2).variance, fit.miss_of(reading, 2).variance, 1e-9);
  }
}

TEST_F(Ridge, TheGainByMoreNoiseIsThatOfTheEvidence) {
  const std::vector<int> group{3, 4, 50, 77};
  const Vector added = Vector::LinSpaced(4, 10, 70);
  const Vector before = Vector::LinSpaced(count, 1, 2);
  Vector after = before;
  after(group) += added;
  EXPECT_NEAR(
      LeaveOneOut(space, before.cwiseInverse(), prior_precision).gain_by_adding(group, added),
      log_evidence(after) - log_evidence(before), 1e-8);
}

TEST_F(Ridge, TheEvidenceFindsBothScales) {
  const Scales scales = likeliest_scales(space, ones, space.normal_matrix(ones), count);
  // Three deviations of a variance that is estimated from so many numbers.
  EXPECT_NEAR(scales.variance, 1, 3 * std::sqrt(2.0 / (count - rank)));
  EXPECT_NEAR(prior_precision / scales.prior_precision, 1, 3 * std::sqrt(2.0 / rank));
}

TEST_F(Ridge, ABlunderThatFitsItselfIsFoundAndItsNeighboursAreNot) {
  EXPECT_GT(confidence().minCoeff(), 0.8);
  space.features.row(0).setZero();
  space.features(0, 0) = 100;  // it senses one coefficient far better than all others do
  space.data[0] = 2000;
  const LeaveOneOut fit(space, ones, prior_precision);
  ASSERT_GT(fit.leverages()[0], 0.98);
  const Vector found = confidence();
  EXPECT_LT(found[0], least_confidence);
  EXPECT_GT(found.tail(count - 1).minCoeff(), 0.8);
}

TEST_F(Ridge, AnElectrodeIsFoundFromNoiseThatSingleReadingsMostlyHide) {
  ElectrodeReadings electrodes(6);
  for (int i = 0; i < count; ++i) {
    electrodes[i % 6].push_back(i);
  }
  space.data(electrodes[2]) += 4 * normal_vector(count / 6, random);
  const auto n_lost = [&](const Vector& found, int electrode) {
    return (found(electrodes[electrode]).array() < 0.5).count();
  };
  EXPECT_LT(n_lost(confidence(), 2), 5);
  const Vector found = confidence(electrodes);
  EXPECT_GT(n_lost(found, 2), 10);
  EXPECT_EQ((found.array() < 0.5).count(), n_lost(found, 2));
}

TEST(SpectralWeights, GiveTheQuadraticFormOfAnInverse) {
  Random random;
  const Matrix root = normal_matrix(40, 40, random);
  const Matrix matrix = root * root.transpose() + Matrix::Identity(40, 40);
  const Vector b = normal_vector(40, random);
  const auto [values, weights] = spectral_weights(matrix, b);
  EXPECT_NEAR(values.sum(), matrix.trace(), 1e-9);
  EXPECT_NEAR(weights.cwiseQuotient(values).sum(), b.dot(matrix.llt().solve(b)), 1e-10);
}

TEST(ErrorEstimate, FindsAnAbsolutePartOnlyWhereThereIsOne) {
  constexpr Index count = 2000;
  const Eigen::ArrayXd values = Eigen::ArrayXd::LinSpaced(count, -6, 2).exp();
  const Eigen::ArrayXd least = 0.01 * values;
  for (const double absolute : {0.0, 0.002}) {
    Random random;
    const Eigen::ArrayXd noise =
        ErrorParts{0.04, absolute}.errors(least, values).cwiseProduct(normal_vector(count, random));
    const ErrorParts parts = likeliest_parts(
        {0.7 * noise.square(), Eigen::ArrayXd::Constant(count, 0.7), values, least, 0.03 * values},
        true);
    EXPECT_NEAR(parts.relative, 0.04, 0.003);
    EXPECT_NEAR(parts.absolute, absolute, 0.1 * absolute);
  }
}

}  // namespace
}  // namespace ohmlens
