#include "ohmlens/study/reference_case.h"

#include <format>

#include "ohmlens/base/input_error.h"
#include "ohmlens/base/memory.h"
#include "ohmlens/forward/simulate.h"
#include "ohmlens/inverse/data/synthetic.h"
#include "ohmlens/meshes/box_domain.h"
#include "ohmlens/study/problem_parts.h"
#include "ohmlens/survey/reference_survey.h"

namespace ohmlens {
namespace {

constexpr double first_radius = 0.25;  // of a level set's ball, in the unit domain

int side_of(const ProblemOptions& options) {
  const ReferenceCaseOptions& reference = options.reference_case;
  if (!reference.name || options.model.conductivity.empty()) {
    throw InputError("a reference case needs its name and Model/Conductivity");
  }
  if (options.prior.kind == PriorKind::level_set) {
    throw InputError(
        "Prior/Kind cannot be level-set, since a reference case has its own Level set");
  }
  const bool is_square = reference.name == ReferenceCase::square;
  const int side = reference.cells > 0 ? reference.cells : is_square ? 64 : 16;
  if (side < 4 || side % 2 != 0 || reference.lower_bound >= reference.upper_bound) {
    throw InputError(
        "Reference case/Cells must be even and at least 4, and its Lower bound below its Upper "
        "bound");
  }
  require_memory(is_square ? 0 : 2 * 40 * std::pow(side, 4), "the readings of this reference case");
  return side;
}

PriorModel bounded_prior(const ProblemOptions& options, const Mesh& mesh, int side) {
  const ReferenceCaseOptions& reference = options.reference_case;
  PriorModel prior{options.prior.kind};
  if (reference.is_level_set) {
    const Position middle(0.5, 0.5, mesh.dimension == 2 ? 0 : 0.5);
    prior.map = level_set_map(reference.lower_bound, reference.upper_bound, 1.0 / side);
    prior.reference = at_cell_centres(
        mesh, [&](const Position& point) { return first_radius - (point - middle).norm(); });
  } else {
    prior.map = bounded_map(reference.lower_bound, reference.upper_bound);
    prior.reference = Vector::Zero(mesh.n_cells());
  }
  prior.roughness = prior.of_changes = prior.structure = roughness_of(mesh);
  return prior;
}

}  // namespace

Problem::Parts reference_case_parts(SetUp& set_up) {
  const ProblemOptions& options = set_up.options;
  const ReferenceCaseOptions& reference = options.reference_case;
  const int side = side_of(options);
  const bool is_square = reference.name == ReferenceCase::square;
  const auto survey = std::make_shared<Survey>((is_square ? square_reference_survey
                                                : reference.name == ReferenceCase::cube
                                                    ? cube_reference_survey
                                                    : walls_reference_survey)(side));
  const auto protocol =
      std::make_shared<Protocol>(protocol_of(*survey, VoltageReference::mean_of_receivers));
  const Domain domain = box_domain(is_square ? 2 : 3, side, 1, survey->electrodes);
  const Vector truth = at_cell_centres(domain.parameter_mesh, options.model.ground().conductivity);
  const ForwardModel forward = set_up.resources.forward_model(
      domain, [&](const Subdomain& part) { return discretize(domain, part, 1); }, set_up.remarks);

  // At the cube's corner sources, a finer grid's data would differ by far more than the noise.
  const Vector on_own_grid = simulate(forward.counted_apart(), *protocol, truth);
  Observations rows = with_uniform_noise(
      is_square ? simulate(ForwardModel(discretize(box_domain(2, side, 2, survey->electrodes), 1)),
                           *protocol, truth)
                : on_own_grid,
      reference.noise, set_up.seed);
  leave_out(rows, reference.missing_share, set_up.seed);
  set_up.remarks.note(
      std::format("Reference case: {} sources and {} receivers, with data from {} grid. The true "
                  "model has a chi2 of {:.3f}.",
                  protocol->currents.cols(), protocol->measurements.cols(),
                  is_square ? "a finer" : "the same", rows.chi2(on_own_grid)));
  return {.domain = domain,
          .forward = forward,
          .resources = set_up.resources,
          .series = {{survey->file, survey, rows, DistinctReadings(rows), protocol}},
          .prior = bounded_prior(options, domain.parameter_mesh, side),
          .scale = DataScale::linear,
          .series_options = options.series,
          .true_conductivity = truth};
}

}  // namespace ohmlens
