#include "ohmlens/inverse/imaging/correction.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <ranges>

#include "ohmlens/inverse/imaging/network.h"
#include "ohmlens/inverse/imaging/network_inputs.h"

namespace ohmlens {
namespace {

constexpr double worst_trained_chi2 = 2;
constexpr int fewest_trained_electrodes = 16;
constexpr double widening_in_3d =
    1.2;  // of the band; fitted on synthetic grids outside the training
constexpr double deviations_per_band = 3.29;

/// Empty if the survey and its fit are of the kind in the training.
std::string why_unfamiliar(const InverseProblem& problem, const Fit& smooth) {
  const Site& site = *problem.site;
  if (std::ranges::any_of(site.spread,
                          [&](int i) { return problem.readings.survey->is_buried(i); })) {
    return "it was not trained on buried electrodes";
  }
  if (std::ssize(site.spread) < fewest_trained_electrodes) {
    return std::format("it was trained on {} electrodes or more", fewest_trained_electrodes);
  }
  if (!problem.prior.is_plain || problem.resources.has_users_mesh()) {
    return "it takes no prior knowledge, and no mesh of your own";
  }
  return smooth.misfit->chi2() > worst_trained_chi2 ? "the smooth model fits too badly" : "";
}

}  // namespace

std::expected<Correction, std::string> Correction::of(const InverseProblem& problem,
                                                      const Fit& smooth) {
  if (std::string cause = why_unfamiliar(problem, smooth); !cause.empty()) {
    return std::unexpected(std::move(cause));
  }
  const Mesh& mesh = problem.domain.parameter_mesh;
  ImageGrid grid(*problem.site, *problem.readings.survey, mesh);
  const Network& network = Network::of_dimension(grid.dimension());
  const auto is_familiar = [&](const Matrix& channels) {
    return network.has_seen_the_like(channels);
  };
  const NetworkInputs inputs = network_inputs(grid, mesh, smooth, is_familiar);
  if (inputs.channels.hasNaN() || !is_familiar(inputs.channels)) {
    return std::unexpected("the arrays, the errors or the ground are unlike those of its training");
  }
  Matrix outputs = network(inputs.channels, grid.shape());
  outputs.rightCols(2).array() += grid.dimension() == 3 ? std::log(widening_in_3d) : 0;
  return Correction(std::move(grid), smooth.x, outputs, inputs.scale);
}

Correction::Correction(ImageGrid grid, Vector smooth, const Matrix& outputs, double scale)
    : grid_(std::move(grid)),
      smooth_(std::move(smooth)),
      change_(scale * grid_.cells_of(outputs.col(0))),
      below_(scale * grid_.cells_of(outputs.col(1).array().exp())),
      above_(scale * grid_.cells_of(outputs.col(2).array().exp())) {}

Belief Correction::belief() const {
  const Vector deviations = (below_ + above_) / deviations_per_band;
  return {smooth_ + change_,
          deviations * (grid_.field(2, 2, 0.5) + 0.3 * white_noise(smooth_.size())),
          smooth_ + change_};
}

double Correction::undone_in(const Vector& x) const {
  const Index n_seen = grid_.size() * 2 / 3;
  const Vector proposed = grid_.image_of(change_).head(n_seen);
  return 1 - proposed.dot(grid_.image_of(x - smooth_).head(n_seen)) / proposed.squaredNorm();
}

}  // namespace ohmlens
