
#include "derivatives.h"
#include "ohmlens/base/dense.h"
#include "ohmlens/base/parallel.h"
#include "ohmlens/base/random.h"
#include "ohmlens/forward/linear/cholesky.h"
#include "ohmlens/forward/sensitivity/response.h"
#include "ohmlens/forward/simulate.h"
#include "ohmlens/forward/site_forward.h"
#include "ohmlens/meshes/box_domain.h"
#include "ohmlens/meshes/site_domain.h"
#include "ohmlens/survey/reference_survey.h"
#include "support.h"

namespace ohmlens {
namespace {

/// Wenner and pole-dipole readings on a hill, with one electrode unused and one reading void.
Survey hill_survey() {
  Survey survey = line_survey(Array::wenner, 19, 5);
  std::ranges::copy(line_survey(Array::pole_dipole, 19, 3).readings,
                    std::back_inserter(survey.readings));
  survey.readings.push_back({{3, 3, 4, 5}});
  survey.electrodes.emplace_back(41, 0, 0);
  for (Position& electrode : survey.electrodes) {
    electrode.z() = 3 * std::sin(electrode.x() / 9);
  }
  return survey;
}

struct RoughModel : testing::Test {
  std::vector<std::unique_ptr<Response>> responses() {
    std::vector<std::unique_ptr<Response>> both;
    both.push_back(reciprocal_response(*system, protocol));
    both.push_back(adjoint_response(system, protocol));
    both.push_back(stored_field_response(system, protocol));
    return both;
  }

  Random random{6};
  Survey survey = hill_survey();
  Site site = site_of(survey);
  Protocol protocol = protocol_of(survey);
  ForwardModel model{discretize_site(domain_of(site, survey), site, survey)};
  Index n_parameters = model.discretization().n_parameters();
  Vector conductivity = 0.01 * normal_vector(n_parameters, random).array().exp();
  std::shared_ptr<System> system = std::make_shared<System>(model, conductivity);
  Vector v = conductivity.cwiseProduct(normal_vector(n_parameters, random));
  Vector w = normal_vector(std::ssize(survey.readings), random);
};

TEST_F(RoughModel, ReadingsAreReciprocal) {
  for (Reading& reading : survey.readings) {
    const auto [a, b, m, n] = reading.electrodes;
    reading.electrodes = {m, n, a, b};
  }
  EXPECT_TRUE(simulate(model, protocol_of(survey), conductivity)
                  .isApprox(simulate(model, protocol, conductivity), 1e-10));
}

TEST_F(RoughModel, BothRoutesAgree) {
  const auto both = responses();
  EXPECT_TRUE(both[0]->readings().isApprox(simulate(model, protocol, conductivity), 1e-10));
  EXPECT_TRUE(both[0]->readings().isApprox(both[1]->readings(), 1e-10));
  EXPECT_TRUE(both[0]->normal_times(w, v).isApprox(both[1]->normal_times(w, v), 1e-6));
  // With one reading, random signs leave nothing to chance.
  const Vector one = Vector::Unit(w.size(), 30);
  for (const auto& response : both) {
    EXPECT_TRUE(response->normal_diagonal(3 * one).isApprox(
        3 * both[1]->transpose_times(one).cwiseAbs2(), 1e-6));
  }
}

/// A formed Jacobian leaves out the wavenumbers that have faded at a cell; adjoints keep them all.
TEST_F(RoughModel, FadedWavenumbersAreMissedInNoCell) {
  const Fields fields = system->fields(protocol.currents);
  const auto largest = [](const Block& block) -> Eigen::ArrayXd {
    return block.matrix().cwiseAbs().rowwise().maxCoeff();
  };
  EXPECT_GT((largest(fields.back()) < 1e-7 * largest(fields.front())).count(), 100);
  const auto both = responses();
  const Vector scales = both[0]->normal_diagonal(w.cwiseAbs2()).cwiseSqrt();
  const Vector errors = both[0]->transpose_times(w) - both[1]->transpose_times(w);
  EXPECT_LT(errors.cwiseQuotient(scales).cwiseAbs().maxCoeff(), single_precision);
}

/// The probes are always the same, but a random order and polarity of the readings draws them anew.
TEST(ProbedDiagonal, HasTheMeanAndVarianceOfSixteenSignVectors) {
  const Survey survey = square_reference_survey(8);
  const Protocol plain = protocol_of(survey, VoltageReference::mean_of_receivers);
  const auto system = std::make_shared<System>(
      ForwardModel(discretize(box_domain(2, 4, 2, survey.electrodes), 1)), Vector::Ones(16));
  const auto weights_of = [](const Protocol& protocol) -> Vector {
    return Vector::NullaryExpr(std::ssize(protocol.readings),
                               [&](Index i) { return 1.0 + protocol.readings[i].source; });
  };
  const Eigen::ArrayXXd terms =
      weights_of(plain).asDiagonal() *
      adjoint_response(system, plain)->jacobian_times_columns(Matrix::Identity(16, 16)).cwiseAbs2();
  const Eigen::ArrayXd exact = terms.colwise().sum();
  const Eigen::ArrayXd deviations =
      (2 * (exact.square() - terms.square().colwise().sum().transpose()) / 16).sqrt();

  Protocol drawn = plain;
  const auto n_receivers = static_cast<int>(plain.measurements.cols());
  Matrix polarities(plain.measurements.rows(), 2 * n_receivers);
  polarities << Matrix(plain.measurements), -Matrix(plain.measurements);
  drawn.measurements = polarities.sparseView();
  constexpr int n_draws = 2000;
  Random random(1);
  Eigen::ArrayXXd scores(16, n_draws);
  for (int draw = 0; draw < n_draws; ++draw) {
    for (std::size_t i = 0; i < plain.readings.size(); ++i) {
      drawn.readings[i] = plain.readings[i];
      drawn.readings[i].measurement += uniform_below(2, random) == 0 ? 0 : n_receivers;
      std::swap(drawn.readings[i], drawn.readings[uniform_below(i + 1, random)]);
    }
    scores.col(draw) =
        (adjoint_response(system, drawn)->normal_diagonal(weights_of(drawn)).array() - exact) /
        deviations;
  }
  // Four standard errors: 3% of the diagonal, and 15% of the variance.
  EXPECT_LT(scores.rowwise().mean().abs().maxCoeff(), 4 / std::sqrt(n_draws));
  EXPECT_LT((scores.square().rowwise().mean() - 1).abs().maxCoeff(),
            4 * std::sqrt((2 + 12.0 / 16) / n_draws));
}

TEST_F(RoughModel, EveryRouteHasExactDerivatives) {
  double precision = single_precision;  // the first route stores its Jacobian so
  for (const auto& response : responses()) {
    const Differentiable by_logs{
        [&](const Vector& x) { return simulate(model, protocol, x.array().exp()); },
        [&](const Vector&) -> Differentiable::Derivative {
          return {[&](const Vector& u) {
                    return response->jacobian_times(conductivity.cwiseProduct(u));
                  },
                  [&](const Vector& u) -> Vector {
                    return conductivity.cwiseProduct(response->transpose_times(u));
                  }};
        }};
    EXPECT_TRUE(has_exact_derivatives(by_logs, conductivity.array().log(),
                                      std::exchange(precision, double_precision)));
  }
}

TEST_F(RoughModel, SensitivitiesSumToTheReading) {
  // Scaling all conductivities scales the readings inversely, padding and far boundary included.
  for (const auto& response : responses()) {
    EXPECT_TRUE(response->jacobian_times(conductivity).isApprox(-response->readings(), 1e-6));
  }
}

TEST_F(RoughModel, SolvesAreCountedByColumnAndWavenumber) {
  const std::size_t n_wavenumbers = model.discretization().n_wavenumbers();
  const auto solves = [&] { return model.counts().solves / n_wavenumbers; };
  EXPECT_EQ(model.counts().factorizations, n_wavenumbers);
  reciprocal_response(*system, protocol)->normal_times(w, v);
  EXPECT_EQ(solves(), 19U);
  const Protocol dipoles =
      protocol_of({.electrodes = survey.electrodes,
                   .readings = {{{0, 1, 2, 3}}, {{0, 1, 3, 4}}, {{5, 6, 7, 8}}}});
  adjoint_response(system, dipoles)->normal_times(Vector::Ones(3), v);
  EXPECT_EQ(solves(), 19U + 3 * 2);
  EXPECT_EQ(model.counts().factorizations, n_wavenumbers);
}

TEST_F(RoughModel, ResultsDoNotDependOnTheThreads) {
  const Vector parallel = reciprocal_response(*system, protocol)->normal_times(w, v);
  run_on_threads(1, [&] {
    EXPECT_EQ(reciprocal_response(System(model, conductivity), protocol)->normal_times(w, v),
              parallel);
  });
}

TEST(Cholesky, SolvesBlocksOfEveryWidthAndRefusesAnIndefiniteMatrix) {
  const SparseMatrix lower =
      sparse_matrix(3, 3, {{0, 0, 2}, {2, 0, -1}, {1, 1, 3}, {2, 1, -1}, {2, 2, 2}});
  const Vector values = Eigen::Map<const Vector>(lower.valuePtr(), lower.nonZeros());
  const CholeskyAnalysis analysis(lower);
  SolveCounts counts;
  Random random(7);
  for (Index width = 1; width < 110; ++width) {
    const Matrix solution = normal_vector(3 * width, random).reshaped(3, width);
    Block block(3, width);
    block.matrix() = lower.selfadjointView<Eigen::Lower>() * solution;
    analysis.factorize(values, counts)->solve(block);
    ASSERT_TRUE(block.matrix().isApprox(solution));
  }
  EXPECT_THROW(analysis.factorize(-values, counts), std::runtime_error);
}

TEST(Cholesky, LeavesTheSchurComplementInThePanelsThatRemain) {
  constexpr int size = 40;
  constexpr int n_remaining = 7;
  constexpr int n_inner = size - n_remaining;
  Random random(3);
  const Matrix root = normal_matrix(size, 2 * size, random);
  const Matrix whole = root * root.transpose();
  const SparseMatrix lower = Matrix(whole.triangularView<Eigen::Lower>()).sparseView();
  const Panels panels = factor_pattern(lower, n_remaining).panels.value();
  const Vector factor = Elimination(panels).factor(lower, lower.coeffs());
  ASSERT_EQ(panels.remaining().size(), 1U);
  const Matrix found = factor.tail(n_remaining * n_remaining).reshaped(n_remaining, n_remaining);
  const Matrix coupling = whole.topRightCorner(n_inner, n_remaining);
  const Matrix expected =
      whole.bottomRightCorner(n_remaining, n_remaining) -
      coupling.transpose() * solve_square(whole.topLeftCorner(n_inner, n_inner), coupling);
  EXPECT_TRUE(Matrix(found.selfadjointView<Eigen::Lower>()).isApprox(expected, 1e-10));
}

/// Large enough for panels that are cut, shared among threads and swept by BLAS.
TEST(Cholesky, SolvesAGridInAnyOrderAndAtSomeUnknownsAlone) {
  constexpr int side = 22;
  constexpr int size = side * side * side;
  std::vector<Triplet> entries;
  for (int i = 0; i < size; ++i) {
    entries.emplace_back(i, i, 6.1);
    for (const int step : {1, side, side * side}) {
      entries.emplace_back(std::min(i + step, size - 1), i, i + step < size ? -1 : 0);
    }
  }
  const SparseMatrix banded = sparse_matrix(size, size, entries);
  const std::vector<int> numbers = fill_reducing_numbers(banded);
  for (Triplet& entry : entries) {
    const auto [low, high] = std::minmax(numbers[entry.row()], numbers[entry.col()]);
    entry = {high, low, entry.value()};
  }
  const SparseMatrix probes = sparse_matrix(size, 3, {{5, 0, 1}, {4000, 1, 0.5}, {9000, 1, 0.5}});
  SparseMatrix each(3, 3);
  each.setIdentity();
  for (const SparseMatrix& lower : {banded, sparse_matrix(size, size, entries)}) {
    const CholeskyAnalysis analysis(lower);
    SolveCounts counts;
    const auto solver = analysis.factorize(lower.coeffs(), counts);
    Block block(size, 3);
    block.matrix() += probes;
    solver->solve(block);
    const Matrix solution = block.matrix();
    EXPECT_TRUE((lower.selfadjointView<Eigen::Lower>() * solution).isApprox(Matrix(probes), 1e-12));
    EXPECT_TRUE(solver->potentials(probes, each).isApprox(probes.transpose() * solution, 1e-12));
    EXPECT_EQ(counts.solves, 5);  // the potentials need none for the empty probe
  }
}

}  // namespace
}  // namespace ohmlens
