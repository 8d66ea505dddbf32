#include <gmsh.h>

#include <fstream>
#include <set>

#include "ohmlens/base/random.h"
#include "ohmlens/forward/linear/petsc_solver.h"
#include "ohmlens/forward/sensitivity/split_response.h"
#include "ohmlens/meshes/gmsh.h"
#include "readings.h"

namespace ohmlens {
namespace {

struct RoughVolume : testing::Test {
  Survey survey = grid_survey(Array::dipole_dipole, 2, 7, 3);
  Site site = settle_site(survey);
  Protocol protocol = protocol_of(survey);
  Discretization patches =
      discretize_site(domain_of(site, survey, {.cell_size = 2, .refinement = 0.4}), site, survey);
  ForwardModel model{patches};
  Random random{2};
  Vector conductivity = 0.01 * normal_vector(patches.n_parameters(), random).array().exp();
};

TEST_F(RoughVolume, EverySolverGivesTheSameReadings) {
  const Vector direct = simulate(model, protocol, conductivity);
  for (const SolverKind kind : {SolverKind::mumps, SolverKind::hypre, SolverKind::ml}) {
    const ForwardModel other(patches, {kind});
    EXPECT_TRUE(simulate(other, protocol, conductivity).isApprox(direct, 1e-7));
  }
}

TEST_F(RoughVolume, PartsAndASparseJacobianGiveTheSameProducts) {
  const auto system = std::make_shared<System>(model, conductivity);
  const auto whole = adjoint_response(system, protocol);
  const Vector v = conductivity.cwiseProduct(normal_vector(conductivity.size(), random));
  const Vector w = normal_vector(whole->readings().size(), random).cwiseQuotient(whole->readings());
  const auto by_electrodes = std::make_shared<std::vector<ProtocolPart>>(
      split_by_electrodes(protocol, model.discretization(), 8));
  const auto by_sources =
      std::make_shared<std::vector<ProtocolPart>>(split_by_sources(protocol, 3));
  EXPECT_GT(std::min(by_electrodes->size(), by_sources->size()), 1U);
  for (const auto& [response, tolerance] :
       {std::pair(split_response(
                      by_sources,
                      [&](const Protocol& part) { return adjoint_response(system, part); }, false),
                  1e-9),
        std::pair(split_response(
                      by_electrodes,
                      [&](const Protocol& part) {
                        return reciprocal_response(*system, part, {true, true});
                      },
                      true),
                  1e-3)}) {
    EXPECT_TRUE(response->readings().isApprox(whole->readings(), 1e-9));
    EXPECT_TRUE(response->jacobian_times(v).isApprox(whole->jacobian_times(v), tolerance));
    EXPECT_TRUE(response->transpose_times(w)
                    .cwiseProduct(conductivity)
                    .isApprox(whole->transpose_times(w).cwiseProduct(conductivity), tolerance));
  }
}

TEST(Multigrid, AnUnconvergedSolveIsAnError) {
  constexpr int size = 2000;
  std::vector<Triplet> entries{{0, 0, 4}};
  for (int i = 1; i < size; ++i) {
    entries.insert(entries.end(),
                   {{i, i, 4}, {i - 1, i, -1}, {std::max(i - 45, 0), i, i < 45 ? 0.0 : -1.0}});
  }
  const SparseMatrix lower = sparse_matrix(size, size, entries).transpose();
  SolveCounts counts;
  Block loads(size, 1);
  loads.matrix().setOnes();
  const auto solver =
      petsc_solver(SolverKind::hypre, lower, lower.coeffs(), counts, Interface({}, {}, size), 2);
  EXPECT_THAT([&] { solver->solve(loads); },
              testing::ThrowsMessage<std::runtime_error>(testing::HasSubstr("did not converge")));
}

/// A half disc of two regions in x-y, with no node at any electrode.
void write_half_disc(const std::string& path, double version, bool is_binary) {
  namespace geo = gmsh::model::geo;
  gmsh::initialize(0, nullptr, false);
  gmsh::option::setNumber("General.Terminal", 0);
  const int centre = geo::addPoint(11, 0, 0, 1);
  std::vector<int> arcs;
  std::vector<int> ends;
  for (const double radius : {20, 400}) {
    for (const auto& [x, y] : {std::pair(-radius, 0.0), {0.0, -radius}, {radius, 0.0}}) {
      ends.push_back(geo::addPoint(11 + x, y, 0, radius < 30 ? 1.9 : 120));
    }
    arcs.push_back(geo::addCircleArc(ends.end()[-3], centre, ends.end()[-2]));
    arcs.push_back(geo::addCircleArc(ends.end()[-2], centre, ends.back()));
  }
  geo::addPlaneSurface({geo::addCurveLoop({arcs[0], arcs[1], geo::addLine(ends[2], ends[0])})}, 1);
  geo::addPlaneSurface({geo::addCurveLoop({arcs[2], arcs[3], geo::addLine(ends[5], ends[2]),
                                           -arcs[1], -arcs[0], geo::addLine(ends[0], ends[3])})},
                       2);
  geo::synchronize();
  gmsh::model::addPhysicalGroup(2, {1}, 7);
  gmsh::model::addPhysicalGroup(2, {2}, 9);
  gmsh::model::mesh::setRecombine(2, 2);
  gmsh::model::mesh::generate(2);
  gmsh::option::setNumber("Mesh.MshFileVersion", version);
  gmsh::option::setNumber("Mesh.Binary", is_binary ? 1 : 0);
  gmsh::write(path);
  gmsh::clear();
  gmsh::finalize();
}

TEST(UsersMesh, IsReadInEveryFormatWithItsRegions) {
  MeshOptions options;
  const std::string path = testing::TempDir() + "ohmlens-" + std::to_string(getpid()) + ".msh";
  Survey survey = line_survey(Array::pole_dipole, 12, 4);
  for (const auto& [version, is_binary] :
       {std::pair(2.2, false), {2.2, true}, {4.1, false}, {4.1, true}}) {
    write_half_disc(path, version, is_binary);
    options.file = std::make_shared<MeshFile>(read_gmsh(path));
    const Domain domain = domain_of(site_of(survey), survey, options);
    EXPECT_EQ(std::set(domain.regions.begin(), domain.regions.end()), (std::set{7, 9}));
    expect_accurate(simulated(survey, {{}, {0.01}}, {}, options),
                    from_potentials(survey, two_layers(100, 1, 100)));
  }
  std::ranges::for_each(survey.electrodes, [](Position& place) { place.z() = 3; });
  EXPECT_THAT([&] { domain_of(site_of(survey), survey, options); },
              is_refused_with("outside the mesh"));
  std::ranges::for_each(survey.electrodes, [](Position& place) { place.z() = -1; });
  EXPECT_THAT([&] { domain_of(site_of(survey), survey, options); },
              is_refused_with("under the top"));
  std::ofstream(path) << "Point(1) = {0, 0, 0};\n";
  EXPECT_THAT([&] { read_gmsh(path); }, is_refused_with("not a Gmsh mesh"));
  std::filesystem::remove(path);
}

}  // namespace
}  // namespace ohmlens
