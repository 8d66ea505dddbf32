#include "ohmlens/solver/descent.h"

namespace ohmlens {
namespace {

std::optional<Iterate> verdict(bool is_accepted, const Iterate& from,
                               std::optional<Iterate> trial) {
  if (!is_accepted && trial) {
    checked_finite(trial->value());
    checked_finite(trial->gradient());
  }
  return is_accepted && trial.value().placed_x() != from.placed_x() ? std::move(trial)
                                                                    : std::nullopt;
}

}  // namespace

std::optional<Iterate> descend(const Iterate& from, const Vector& direction,
                               const DescentOptions& options) {
  return descend_along(from, PlacedVector::view_of(direction), options);
}

std::optional<Iterate> descend_along(const Iterate& from, const PlacedVector& direction,
                                     const DescentOptions& options) {
  if (!direction.is_finite()) {
    throw NotFinite();
  }
  const double slope = from.placed_gradient().dot(direction);
  std::optional<Iterate> trial;
  const auto move_by = [&](double length) {
    trial.emplace(from.objective(), from.placed_x().plus(length, direction));
  };
  const auto change_at = [&](double length) {
    move_by(length);
    return change_of_value(from, trial.value());
  };
  const auto probe = [&](double length) -> Probe {
    move_by(length);
    const Iterate& there = trial.value();
    // The gradient goes first, since an objective may get the value with it in one pass.
    const double trial_slope =
        there.is_in_domain() ? there.placed_gradient().dot(direction) : missing;
    return {change_of_value(from, there), trial_slope};
  };
  const std::optional<double> length =
      options.search == LineSearch::armijo
          ? armijo_search(change_at, 0, slope, {options.first_step, options.sufficient_decrease})
          : wolfe_search(probe, {0, slope},
                         {options.first_step, options.sufficient_decrease, options.curvature});
  return verdict(length.has_value(), from, std::move(trial));
}

std::optional<Iterate> descend_towards(const Iterate& from, const Vector& target,
                                       const Penalty& penalty) {
  const Vector direction = checked_finite(target) - from.x();
  std::optional<Iterate> trial;
  const auto change_at = [&](double length) {
    trial.emplace(from.objective(), penalty.project(target - (1 - length) * direction));
    return change_of_value(from, *trial) + penalty.change(from.x(), trial->x());
  };
  const double slope = from.gradient().dot(direction) + penalty.change(from.x(), target);
  const bool is_accepted = armijo_search(change_at, 0, slope).has_value();
  return verdict(is_accepted, from, std::move(trial));
}

double first_gradient_step(const Iterate& start) {
  // Where the tangent reaches 0, which suits a loss; else a step of unit length.
  const double norm = start.gradient().blueNorm();
  return start.value() > 0 ? start.value() / norm / norm : 1 / norm;
}

}  // namespace ohmlens
