#include "back_ends.h"
#include "norms.h"
#include "ohmlens/forward/elements/finite_elements.h"
#include "ohmlens/forward/linear/symbolic.h"
#include "ohmlens/forward/simulate.h"
#include "ohmlens/inverse/data/synthetic.h"
#include "ohmlens/inverse/methods/gauss_newton.h"
#include "ohmlens/inverse/prior/smoothness.h"
#include "support.h"

namespace ohmlens {
namespace {

/// A block of resistors with electrodes on top. Each parameter scales the edges of one cube and a
/// leak at its corners, which grows with the wavenumber.
struct Lattice {
  Lattice(int side, int depth, const Vector& wavenumbers) {
    const int n_cubes = side * side * depth;
    const auto node = [&](int x, int y, int z) { return x + (side + 1) * (y + (side + 1) * z); };
    FiniteElements elements{node(side, side, depth) + 1, Eigen::MatrixXi(8, n_cubes)};
    Matrix edges = 3 * Matrix::Identity(8, 8);
    for (int cube = 0; cube < n_cubes; ++cube) {
      const std::array at{cube % side, cube / side % side, cube / side / side};
      for (int i = 0; i < 8; ++i) {
        elements.unknowns(i, cube) = node(at[0] + i % 2, at[1] + i / 2 % 2, at[2] + i / 4);
        edges(i, i ^ 1) = edges(i, i ^ 2) = edges(i, i ^ 4) = -1;
      }
      for (int axis = 0, step = 1; axis < 3; ++axis, step *= side) {
        if (at[axis] > 0) {
          roughness.links.push_back({cube - step, cube, 1});
        }
      }
    }
    roughness.damping = Vector::Constant(n_cubes, 1e-3);
    elements.stiffness = edges.reshaped().replicate(1, n_cubes);
    elements.mass = Matrix::Identity(8, 8).reshaped().replicate(1, n_cubes);
    const std::vector<int> numbers =
        fill_reducing_numbers(elements.unknowns, 8, elements.n_unknowns);
    elements.unknowns = elements.unknowns.unaryExpr([&](int old) { return numbers[old]; });

    const Survey survey = grid_survey(Array::dipole_dipole, 3, side - 1, 6);
    protocol = protocol_of(survey);
    Domain domain{.parameter_of_cell = first_numbers(n_cubes)};
    for (int electrode = 0; electrode < std::ssize(survey.electrodes); ++electrode) {
      const int below =
          node(1 + electrode % (side - 1), side / 2 - 2 + electrode / (side - 1) * 2, 0);
      elements.electrodes.emplace_back(numbers[below], electrode, 1.0);
      domain.electrode_vertices.push_back(below);
    }
    Wavenumbers terms;
    terms.values = wavenumbers;
    terms.weights = Vector::LinSpaced(wavenumbers.size(), 2, 1);
    patches = discretize(domain, subdomain_of(domain), elements, terms);
  }

  /// A_k(conductivity) times some vectors, entry by entry.
  Matrix times(Index k, const Vector& conductivity, const Matrix& x) const {
    Matrix image = Matrix::Zero(x.rows(), x.cols());
    for (Index p = 0; p < patches.n_parameters(); ++p) {
      for (int row = patches.first_row[p]; row < patches.first_row[p + 1]; ++row) {
        for (int entry = patches.first_entry[row]; entry < patches.first_entry[row + 1]; ++entry) {
          image.row(patches.row_unknown[row]) +=
              conductivity[p] * patches.entry_values(entry, k) *
              x.row(patches.row_unknown[patches.entry_row[entry]]);
        }
      }
    }
    return image;
  }

  Discretization patches;
  Protocol protocol;
  Roughness roughness;
};

struct Lattices : OnBackEnd {
  Vector rough_conductivity(const Lattice& of) {
    return normal_vector(of.patches.n_parameters(), random).array().exp();
  }

  Random random{3};
  Lattice lattice{15, 5, Eigen::Vector2d(0.01, 0.3)};
  const Protocol& protocol = lattice.protocol;
  Vector conductivity = rough_conductivity(lattice);
};

TEST_P(Lattices, AreSolvedForAnyNumberOfSources) {
  const Lattice large(22, 21, Vector::Constant(1, 0.02));  // with a front too wide for a batch
  const Vector values = rough_conductivity(large);
  const ForwardModel model(large.patches, {.device = device});
  const auto solver = model.solver(0, values);
  for (const Index count : {1, 13, 131}) {
    const Matrix loads = normal_matrix(large.patches.n_unknowns, count, random);
    Block block(loads.rows(), count);
    block.matrix() = loads;
    solver->solve(block);
    const Vector mixture = normal_vector(count, random);
    EXPECT_LT(relative_error(large.times(0, values, block.matrix() * mixture), loads * mixture),
              1e-11);
  }
  EXPECT_EQ(model.cost().solves, 145);
  EXPECT_EQ(model.cost().factorizations, 1);
}

TEST_P(Lattices, AreRefusedUnlessPositiveDefinite) {
  const ForwardModel model(lattice.patches, {.device = device});
  conductivity[500] = -1e3;
  EXPECT_THAT([&] { model.solver(0, conductivity); },
              testing::ThrowsMessage<std::runtime_error>(testing::HasSubstr("positive definite")));
}

TEST_P(Lattices, HaveTheJacobianOfTheirReadings) {
  const ForwardModel model(lattice.patches, {.device = device});
  const auto response = reciprocal_response(System(model, conductivity), protocol);
  const auto readings_at = [&](const Vector& values) { return simulate(model, protocol, values); };
  EXPECT_LT(relative_error(response->readings(),
                           simulate(ForwardModel(lattice.patches), protocol, conductivity)),
            1e-11);
  const Vector v = 1e-4 * conductivity.cwiseProduct(normal_vector(conductivity.size(), random));
  const Vector w = normal_vector(response->readings().size(), random);
  const Vector image = response->jacobian_times(v);
  EXPECT_LT(
      relative_error(image, (readings_at(conductivity + v) - readings_at(conductivity - v)) / 2),
      1e-6);
  EXPECT_NEAR(response->transpose_times(w).dot(v) / w.dot(image), 1, 1e-11);
  // The readings fall in proportion as all conductivities rise.
  EXPECT_LT(relative_error(response->jacobian_times(conductivity), -response->readings()), 1e-6);
}

TEST_P(Lattices, DropTheSameEntriesAsOnTheCpu) {
  const auto response_on = [&](const ForwardModel& model, bool is_sparse) {
    return reciprocal_response(System(model, conductivity), protocol, {is_sparse});
  };
  const ForwardModel model(lattice.patches, {.device = device});
  const ForwardModel plain(lattice.patches);
  const auto found = response_on(model, true);
  const auto expected = response_on(plain, true);
  const Vector v = normal_vector(conductivity.size(), random);
  const Vector w = expected->readings().cwiseAbs2().cwiseInverse();
  ASSERT_GT(
      relative_error(response_on(plain, false)->normal_times(w, v), expected->normal_times(w, v)),
      1e-6);
  EXPECT_LT(relative_error(found->normal_times(w, v), expected->normal_times(w, v)), 1e-8);
  EXPECT_LT(relative_error(found->normal_diagonal(w), expected->normal_diagonal(w)), 1e-8);
}

TEST_P(Lattices, AreInvertedToTheCpusModel) {
  const ForwardModel plain(lattice.patches);
  const Smoothness prior(lattice.roughness);
  const Vector start = Vector::Zero(prior.size());
  const Vector clean = simulate(plain, protocol, (2 * prior.sample(random)).array().exp());
  Observations data{.errors = 0.02 * clean.cwiseAbs(),
                    .flaws = std::vector(clean.size(), Flaw::none)};
  data.values = with_noise(clean, data.errors, 1);
  const auto fit_on = [&](const ForwardModel& model, const PriorAt& sharp) {
    const Misfit misfit(model, protocol, data, logarithmic_map(),
                        {.plan = plan_memory(model, protocol, infinity, true)});
    return gauss_newton(
        misfit, prior, start, {}, with_norm(Norm::l2), [](auto&) { return Control::proceed; }, {},
        {}, sharp);
  };
  for (const PriorAt& sharp : {PriorAt(), total_variation(lattice.roughness)}) {
    const Fit expected = fit_on(plain, sharp);
    const Fit found = fit_on(ForwardModel(lattice.patches, {.device = device}), sharp);
    EXPECT_EQ(found.outcome.status, Status::converged);
    EXPECT_GE(found.iterations, 2);
    EXPECT_LT((found.x - expected.x).cwiseAbs().maxCoeff(), 1e-5);
    EXPECT_EQ(static_cast<bool>(found.misfit->on_device(Curvature::gauss_newton)),
              device != nullptr);
  }
}

INSTANTIATE_TEST_SUITE_P(, Lattices, all_back_ends, back_end_name);

}  // namespace
}  // namespace ohmlens
