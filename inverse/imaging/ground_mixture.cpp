#include "ohmlens/inverse/imaging/ground_mixture.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "ohmlens/inverse/appraisal/linearization.h"
#include "ohmlens/inverse/methods/regularized_step.h"
#include "ohmlens/inverse/prior/knowledge.h"
#include "ohmlens/inverse/prior/smoothness.h"

namespace ohmlens {
namespace {

// Standard deviations of the log conductivity, before the evidence is heard.
constexpr double usual_bodies = 0.25;
constexpr double usual_step = 0.15;
constexpr double usual_texture = 0.1;

constexpr double flatness = 6;  // how many times longer than thick the flat bodies are
constexpr Index n_draws = 32;
constexpr double closest_fit = 0.85;  // of the given misfit; the mesh's own error lies below it

/// Enough for what a fit resolves, as far as time and memory allow.
Index rank_for(const InverseProblem& problem) {
  constexpr Index per_electrode = 4;
  constexpr Index max_rank = 320;
  constexpr double bytes_per_entry =
      80;  // two copies in single precision, in a tenth of the memory
  const Protocol& protocol = *problem.readings.protocol;
  const auto affordable = static_cast<Index>(problem.resources.bytes_per_rank() / bytes_per_entry) /
                          problem.prior.reference.size();
  return std::min({std::clamp(affordable, n_draws, max_rank), max_rank_of(protocol),
                   per_electrode * std::ssize(electrodes_in(protocol))});
}

/// The factors on the variances of jumps that now have these squares. Total variation would take
/// their roots.
Eigen::ArrayXd sharpened_variances(const Eigen::ArrayXd& squares) {
  constexpr double even_share = 0.02;
  constexpr double power = 0.6;
  const double mean = squares.mean();
  return mean > 0 ? Eigen::ArrayXd((even_share + squares / mean).pow(power))
                  : Eigen::ArrayXd::Ones(squares.size());
}

/// A link goes by all the jumps at its two cells, so that the mesh's directions do not show.
Roughness with_edges_of(const Vector& x, Roughness roughness) {
  Vector squares = Vector::Zero(x.size());
  for (const auto& [first, second, weight] : roughness.links) {
    for (const int cell : {first, second}) {
      squares[cell] += weight * std::pow(x[first] - x[second], 2);
    }
  }
  const Eigen::ArrayXd variances =
      sharpened_variances(Vector::NullaryExpr(std::ssize(roughness.links), [&](Index link) {
        return squares[roughness.links[link].first] + squares[roughness.links[link].second];
      }));
  for (auto&& [link, variance] : std::views::zip(roughness.links, variances)) {
    link.weight /= variance;
  }
  return roughness;
}

Covariance bodies_of(Roughness roughness) {
  return usual_bodies * covariance_of(std::make_shared<Smoothness>(std::move(roughness)));
}

/// For each of many depths, the share of each cell that lies below it.
Matrix steps_down(const Site& site, const Domain& domain) {
  constexpr int n_steps = 32;
  constexpr double growth = 1.08;
  const Mesh& mesh = domain.parameter_mesh;
  const double deepest = at_cell_centres(domain.model_mesh(), site.depth_of).maxCoeff();
  const Eigen::ArrayXd depths = Eigen::ArrayXd::NullaryExpr(n_steps, [&](Index step) {
    return deepest * (std::pow(growth, step + 1) - 1) / (std::pow(growth, n_steps) - 1);
  });
  const std::vector of_vertices(std::from_range,
                                mesh.vertices | std::views::transform(site.depth_of));
  Matrix shares = Matrix::Zero(domain.layout().size(), n_steps);
  for (int cell = 0; cell < mesh.n_cells(); ++cell) {
    const auto [top, bottom] = std::ranges::minmax(
        mesh.cell(cell) | std::views::transform([&](int vertex) { return of_vertices[vertex]; }));
    const Eigen::ArrayXd below =
        ((bottom - depths) / (bottom - top + 1e-9 * deepest)).max(0).min(1);
    shares.row(cell) = below.square() * (3 - 2 * below);  // a cell is widest in its middle
  }
  return shares;
}

}  // namespace

GroundMixture::GroundMixture(const InverseProblem& problem, const Fit& fit)
    : problem_(problem),
      fit_(fit),
      origin_(problem.prior.logs ? problem.prior.logs->earlier_reference
                                 : problem.prior.reference) {
  const bool is_a_change = problem.prior.earlier_change.size() > 0;
  add_parts();
  if (is_a_change) {
    turn_to_a_change();
  }
  const LinearReadings readings(*fit.misfit, fit.x - origin_, parts_[0].field, rank_for(problem));
  std::vector<Matrix> spreads;
  spreads.reserve(parts_.size());
  for (const Part& part : parts_) {
    spreads.push_back(readings.spread_by(part.usual * part.field));
  }
  strengths_ = readings.likeliest_factors(spreads);
  weight_ = readings.weight();
  add_up();
  if (!is_a_change) {
    Random random(problem.seed);
    const Covariance& field = sum_.value().covariance();
    const Matrix spread =
        problem.prior.logs ? readings.spread_by(field) : weighted_sum(strengths_, spreads);
    errors_ = readings.errors_under(field, spread, n_draws, random);
  }
  solve();
}

void GroundMixture::add_parts() {
  const PriorModel& known = problem_.prior;
  const auto add_bodies = [&](const Roughness& roughness) {
    parts_.emplace_back(bodies_of(roughness),
                        [roughness](const Covariance& field, const Vector& normals) {
                          return bodies_of(with_edges_of(field.colour(normals), roughness));
                        });
  };
  add_bodies(known.of_changes);
  const Vector is_free = free_unknowns(known.of_changes);
  parts_.emplace_back(Vector(usual_texture * is_free) * white_noise(is_free.size()));
  if (known.layers.cols() == 0) {  // a closed body has no bedding
    return;
  }
  const Mesh& mesh = problem_.domain.parameter_mesh;
  Roughness flat = known.of_changes;
  favour_layers(flat, mesh, Position::Unit(mesh.dimension - 1), flatness);
  add_bodies(flat);
  // Layers would cross any known interface, and they ring in tetrahedra, which are too thick.
  if (known.has_zones || mesh.dimension == 3) {
    return;
  }
  const auto steps = std::make_shared<const Matrix>(is_free.asDiagonal() *
                                                    steps_down(*problem_.site, problem_.domain));
  const auto layers = [steps](const Vector& jumps) {
    return Covariance{
        jumps.size(), [=](const Matrix& z) -> Matrix { return *steps * (jumps.asDiagonal() * z); },
        [=](const Matrix& x) -> Matrix { return jumps.asDiagonal() * (steps->transpose() * x); }};
  };
  Vector jumps = Vector::Constant(steps->cols(), usual_step);
  parts_.emplace_back(layers(jumps), [=](const Covariance&, const Vector& normals) mutable {
    jumps = usual_step * sharpened_variances(jumps.cwiseProduct(normals).cwiseAbs2()).sqrt();
    return layers(jumps);
  });
}

void GroundMixture::turn_to_a_change() {
  const PriorModel& known = problem_.prior;
  for (Part& part : parts_) {
    part.usual = (fit_.x - known.reference).cwiseAbs().maxCoeff();
  }
  if (const Vector& earlier = known.earlier_change; !earlier.isZero()) {
    parts_.emplace_back(
        Covariance{1, [=](const Matrix& z) -> Matrix { return earlier * z; },
                   [=](const Matrix& x) -> Matrix { return earlier.transpose() * x; }});
  }
}

void GroundMixture::add_up() {
  Covariance sum = std::sqrt(strengths_[0]) * parts_[0].usual * parts_[0].field;
  for (Index j = 1; j < strengths_.size(); ++j) {
    sum = sum + std::sqrt(strengths_[j]) * parts_[j].usual * parts_[j].field;
  }
  if (const std::optional<PriorModel::Logs>& logs = problem_.prior.logs) {
    sum_.emplace(sum, logs->values - origin_, usual_bodies / std::sqrt(logs->weight));
  } else {
    sum_.emplace(sum, Vector(), 0);
  }
}

Belief GroundMixture::belief() const {
  return {origin_ + sum_.value().mean(), sum_.value().covariance(), estimate_};
}

void GroundMixture::solve() {
  const Belief prior = belief();
  const RegularizedStep step = regularized_step(
      *fit_.misfit,
      [&](const Vector& x) { return prior.covariance.times(x, fit_.misfit->ranks()); },
      fit_.x - prior.mean,
      {.misfit = closest_fit * fit_.misfit->value(), .least_weight = weight_, .tolerance = 0.05});
  estimate_ = fit_.x + step.direction;
  used_weight_ = step.weight;
}

// The estimate is C p for the pull p of its residuals, so each part's share is its own C times p.
void GroundMixture::sharpen() {
  const Vector slope =
      fit_.misfit->gradient() + fit_.misfit->apply(Curvature::gauss_newton, estimate_ - fit_.x);
  const Vector pull = sum_.value().with_their_pull(-slope / (2 * used_weight_));
  for (Part& part : parts_) {
    if (part.sharpened) {
      part.field = part.sharpened(part.field, part.field.transposed(pull));
    }
  }
  add_up();
  solve();
}

}  // namespace ohmlens
