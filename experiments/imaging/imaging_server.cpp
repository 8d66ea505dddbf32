// Lends the forward model and the network's inputs to the Python scripts of this folder, which
// send and receive matrices through pipes; see server.py.

#include <cstdio>
#include <iostream>
#include <ranges>

#include "ohmlens/forward/simulate.h"
#include "ohmlens/forward/site_forward.h"
#include "ohmlens/inverse/imaging/network_inputs.h"
#include "ohmlens/inverse/prior/prior_model.h"
#include "ohmlens/study/fitter.h"
#include "ohmlens/survey/io/load.h"

namespace ohmlens {
namespace {

void send(const Matrix& matrix) {
  const std::array shape{matrix.cols(), matrix.rows()};
  std::fwrite(shape.data(), sizeof(Index), shape.size(), stdout);
  std::fwrite(matrix.data(), sizeof(double), matrix.size(), stdout);
  std::fflush(stdout);
}

/// False once the pipe is closed.
bool receive(Vector& values) {
  return std::cmp_equal(std::fread(values.data(), sizeof(double), values.size(), stdin),
                        values.size());
}

/// The user's x and y, and the depth.
Position place_of(const Position& point, const Site& site) {
  const Position place = site.to_user(point);
  return {place.x(), place.y(), site.depth_of(point)};
}

/// Sends a place near each corner of each cell. Then answers conductivities with resistances.
void serve_readings(Survey survey, double cell_size) {
  const Site site = settle_site(survey);
  const Ground uniform{.conductivity = [](const Position&) { return 1.0; }};
  const Domain domain = mesh_ground(site, survey, {.cell_size = cell_size}, uniform).domain;
  const ForwardModel forward(discretize_site(domain, site, survey));
  const Mesh& mesh = domain.parameter_mesh;
  Matrix points(3, mesh.corners.size());
  for (const auto [i, vertex] : std::views::enumerate(mesh.corners)) {
    const Position centre = mesh.centre(static_cast<int>(i / mesh.corners_per_cell));
    points.col(i) = place_of((centre + mesh.vertices[vertex]) / 2, site);
  }
  send(points);
  const Protocol protocol = protocol_of(survey);
  for (Vector conductivity(mesh.n_cells()); receive(conductivity);) {
    send(simulate(forward, protocol, conductivity));
  }
}

/// Sends the grid's shape, the rows' edges, and two places in each pixel. Then answers resistances
/// and their errors with the network's inputs, the smooth image, and the scale with chi2.
void serve_inputs(const Survey& survey) {
  const Problem plain = Problem::of_ground(survey, {.prior = {.kind = PriorKind::smooth}});
  const Domain& domain = plain.parts().domain;
  const Site& site = plain.parts().site.value();
  const ImageGrid grid(site, survey, domain.parameter_mesh);
  const ImageShape& shape = grid.shape();
  send(Eigen::Vector3d(shape.rows, shape.lanes, shape.columns));
  send(Vector::NullaryExpr(shape.rows + 1,
                           [&](Index row) { return grid.depth_at(static_cast<double>(row)); }));
  Matrix points(3, 2 * grid.size());
  for (Index i = 0; i < points.cols(); ++i) {
    const double offset = i < grid.size() ? -0.25 : 0.25;
    points.col(i) = place_of(grid.point_at(shape.middle(i % grid.size()) + offset), site);
  }
  send(points);
  Observations data = plain.data();
  while (receive(data.values) && receive(data.errors)) {
    const Problem problem = plain.with_data(data);
    const Readings& readings = problem.parts().series.reference;
    const InversionOptions options;
    const Context context;
    const Resumption resumption;
    Fitter fitter(problem, options, context, resumption);
    fitter.prior.reference =
        median_ground(domain.layout(), data, readings.geometric_factors).values;
    const Fit fit = fitter.solve(readings, options.method.stopping.for_ground()).fit;
    const NetworkInputs inputs = network_inputs(grid, domain.parameter_mesh, fit);
    send(inputs.channels);
    send(inputs.smooth);
    send(Eigen::Vector2d(inputs.scale, fit.misfit->chi2()));
  }
}

}  // namespace
}  // namespace ohmlens

int main(int count, char** words) try {
  const std::vector<std::string> arguments(words + 1, words + count);
  ohmlens::run_on_threads(1, [&] {
    const ohmlens::Survey survey = ohmlens::load_survey(arguments.at(0));
    if (arguments.size() > 1) {
      ohmlens::serve_readings(survey, std::stod(arguments[1]));
    } else {
      ohmlens::serve_inputs(survey);
    }
  });
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
