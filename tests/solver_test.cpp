#include <Eigen/LU>
#include <gtest/gtest.h>

#include <set>

#include "ohmlens/base/compact_matrix.h"
#include "ohmlens/solver/lanczos.h"
#include "ohmlens/solver/line_search.h"
#include "ohmlens/solver/sample.h"

namespace ohmlens {
namespace {

Matrix random_matrix(Index rows, Index columns, Random& random) {
  return normal_vector(rows * columns, random).reshaped(rows, columns);
}

LinearMap map_of(const Matrix& matrix) {
  return [matrix](const Vector& v) -> Vector { return matrix * v; };
}

struct Krylov : testing::Test {
  Matrix gram(Index rank) {
    const Matrix factor = random_matrix(12, rank, random);
    return factor * factor.transpose();
  }
  Random random{1};
  Matrix a = gram(20);
  Matrix m = gram(30);
  Vector b = normal_vector(12, random);
};

TEST_F(Krylov, ConjugateGradientSolves) {
  const auto result = conjugate_gradient(map_of(a), map_of(m.inverse()), b, {100, 1e-10});
  EXPECT_LT((a * result.x - b).norm(), 1e-9);
  EXPECT_EQ(conjugate_gradient(map_of(a), map_of(a.inverse()), b, {100, 1e-10}).iterations, 1);
}

TEST_F(Krylov, NegativeCurvatureGivesTheSteepestDirection) {
  const auto result = conjugate_gradient(map_of(-a), map_of(Matrix::Identity(12, 12)), b, {});
  EXPECT_EQ(result.x, b);
}

TEST_F(Krylov, LanczosGivesTheConjugateGradientIterateOfEveryShift) {
  Lanczos lanczos(map_of(a), map_of(m.inverse()), b);
  while (lanczos.size() < 5 && lanczos.extend()) {
  }
  for (const double shift : {0.01, 1.0, 30.0}) {
    const auto solution = lanczos.solve(shift);
    const Vector x = lanczos.expand(solution.coordinates);
    const Vector residual = b - (a + shift * m) * x;
    EXPECT_TRUE(x.isApprox(
        conjugate_gradient(map_of(a + shift * m), map_of(m.inverse()), b, {5, 0}).x, 1e-9));
    EXPECT_NEAR(solution.residual, std::sqrt(residual.dot(m.inverse() * residual)), 1e-10);
    EXPECT_NEAR(solution.b_dot_x, b.dot(x), 1e-10);
    EXPECT_NEAR(solution.coordinates.squaredNorm(), x.dot(m * x), 1e-10);
  }
}

TEST_F(Krylov, ExhaustedLanczosIsExact) {
  Lanczos lanczos(map_of(a), map_of(m.inverse()), b);
  while (lanczos.extend()) {
  }
  const auto solution = lanczos.solve(0.5);
  EXPECT_LT(((a + 0.5 * m) * lanczos.expand(solution.coordinates) - b).norm(), 1e-9);
  EXPECT_NEAR(solution.log_determinant, std::log((a / 0.5 + m).determinant() / m.determinant()),
              1e-8);
  EXPECT_FALSE(Lanczos(map_of(a), map_of(m), Vector::Zero(12)).extend());
}

TEST(Armijo, AcceptsANewtonStepAndInterpolatesALongOne) {
  EXPECT_EQ(armijo_search([](double t) { return std::pow(t - 1, 2); }, 1, -2), 1.0);
  EXPECT_NEAR(*armijo_search([](double t) { return std::pow(t - 0.3, 2); }, 0.09, -0.6), 0.3,
              1e-12);
}

TEST(Armijo, BacksOutOfNaNAndRefusesAnAscent) {
  EXPECT_EQ(armijo_search([](double t) { return t > 0.3 ? missing : -t; }, 0, -1), 0.25);
  EXPECT_FALSE(armijo_search([](double t) { return -t; }, 0, 1));
  EXPECT_FALSE(armijo_search([](double t) { return t; }, 0, -1));
}

TEST(Sample, IsDistinctAndUniform) {
  Random random(2);
  Vector hits = Vector::Zero(10);
  for (int draw = 0; draw < 10'000; ++draw) {
    const Sample sample = draw_sample(10, 3, random);
    ASSERT_EQ(std::set(sample.ids.begin(), sample.ids.end()).size(), 3U);
    for (const auto id : sample.ids) {
      ++hits[id];
    }
  }
  EXPECT_LT((hits.array() - 3000).abs().maxCoeff(), 4 * std::sqrt(10'000 * 0.3 * 0.7));
  EXPECT_EQ(draw_sample(4, 9, random).ids.size(), 4U);
  EXPECT_EQ(draw_sample(std::nullopt, 9, random).ids.size(), 9U);
}

TEST(CompactMatrix, ProductsMatchThoseOfAPlainMatrix) {
  Random random(3);
  for (const Index rows : {1, 4, 7, 1001}) {
    const CompactMatrix::Storage entries = random_matrix(rows, 37, random).cast<float>();
    const Matrix plain = entries.cast<double>();
    const CompactMatrix matrix(entries);
    const Vector v = normal_vector(37, random);
    const Vector w = normal_vector(rows, random);
    EXPECT_TRUE(matrix.times(v).isApprox(plain * v));
    EXPECT_TRUE(matrix.transpose_times(w).isApprox(plain.transpose() * w));
    EXPECT_TRUE(matrix.normal_times(w, v).isApprox(plain.transpose() * w.cwiseProduct(plain * v)));
    EXPECT_TRUE(matrix.normal_diagonal(w).isApprox(plain.cwiseAbs2().transpose() * w));
  }
}

}  // namespace
}  // namespace ohmlens
