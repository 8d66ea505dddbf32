#include "ohmlens/inverse/imaging/final_model.h"

#include <cmath>

#include "ohmlens/inverse/imaging/correction.h"
#include "ohmlens/inverse/imaging/ground_mixture.h"

namespace ohmlens {
namespace {

constexpr int n_sharpenings = 2;
constexpr Index n_others = 2;
constexpr double most_undone = 0.5;  // of a correction that still counts

/// The mean square of the jumps from each cell to its neighbours.
Vector squared_jumps(const Vector& x, const Roughness& roughness) {
  Vector sums = Vector::Zero(x.size());
  Vector weights = Vector::Constant(x.size(), 1e-300);
  for (const auto& [first, second, weight] : roughness.links) {
    for (const int cell : {first, second}) {
      sums[cell] += weight * std::pow(x[first] - x[second], 2);
      weights[cell] += weight;
    }
  }
  return sums.cwiseQuotient(weights);
}

/// From the estimate to its 95% value. A Gaussian posterior misses that an edge may lie elsewhere,
/// so the estimate's own jumps count too. Both factors were fitted on synthetic lines.
Vector reach_of(const GroundMixture& mixture, const PriorModel& known) {
  constexpr double of_posterior = 1.8;
  constexpr double of_jumps = 2;
  return (std::pow(of_posterior, 2) * mixture.errors().cwiseAbs2().rowwise().mean() +
          std::pow(of_jumps, 2) *
              squared_jumps(mixture.estimate(), known.roughness).cwiseProduct(known.unlogged()))
      .cwiseSqrt();
}

std::vector<Vector> others_beside(const Vector& x, const GroundMixture& mixture) {
  std::vector<Vector> others(n_others);
  for (Index other = 0; other < n_others; ++other) {
    others[other] = x + mixture.errors().col(other);
  }
  return others;
}

/// So far round a centre, and up to x where that lies further out.
Latitude band_with(const Vector& x, const Vector& centre, const Vector& reach,
                   const GroundMixture& mixture) {
  return {x.cwiseMin(centre - reach), x.cwiseMax(centre + reach), others_beside(x, mixture)};
}

}  // namespace

Latitude latitude_of(const InverseProblem& problem, const Fit& fit) {
  const GroundMixture mixture(problem, fit);
  return band_with(fit.x, fit.refit_prior ? fit.x : mixture.estimate(),
                   reach_of(mixture, problem.prior), mixture);
}

FinalModel improved(const InverseProblem& problem, const Misfit& misfit, Fit smooth,
                    PriorKind wanted, const FitStopping& stopping, const FitObserver& observer,
                    Remarks& remarks, const RefitContinuation& continuation) {
  const bool is_a_change = problem.prior.earlier_change.size() > 0;
  const std::expected<Correction, std::string> correction =
      wanted == PriorKind::automatic && !is_a_change ? Correction::of(problem, smooth)
                                                     : std::unexpected("");
  GroundMixture mixture(problem, smooth);
  const Vector centre = mixture.estimate();
  const Vector reach = is_a_change ? Vector() : reach_of(mixture, problem.prior);
  for (int pass = 0; pass < n_sharpenings; ++pass) {
    mixture.sharpen();
  }
  Refit refit(misfit, std::move(smooth), stopping, observer, continuation);

  if (correction) {
    std::optional<Fit> fit = refit.near(correction->belief());
    if (fit && correction->undone_in(fit->x) < most_undone) {
      remarks.note("The model is the smooth one, corrected by a trained network and fitted again.");
      fit->refit_prior = PriorKind::learned;
      const Vector x = fit->x;
      return {std::move(*fit),
              {x - correction->below(), x + correction->above(), others_beside(x, mixture),
               mixture.estimate()}};
    }
  }
  std::optional<Fit> fit = refit.near(mixture.belief());
  if (fit) {
    fit->refit_prior = PriorKind::evidence;
  }
  FinalModel result{fit ? std::move(*fit) : refit.smooth_again()};
  if (!is_a_change) {
    const Vector& x = result.fit.x;
    result.latitude = band_with(x, fit ? x : centre, reach, mixture);
    const std::string cause =
        correction ? "its correction did not hold up in the refit" : correction.error();
    remarks.note((cause.empty() ? "" : "The network is not used: " + cause + ". ") +
                 (fit ? "The model is sharpened by the evidence, without training."
                      : "No sharper model was found to fit as well, so the smooth one stays."));
  }
  return result;
}

}  // namespace ohmlens
