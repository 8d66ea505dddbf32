#include "ohmlens/inverse/noise/error_estimate.h"

#include <cmath>

namespace ohmlens {
namespace {

constexpr double trust_in_assumed_errors = 4;  // in readings, so that a tiny survey keeps them
constexpr double price_of_a_part = 10;         // in -2 log likelihood; chance pays it once in 1000
constexpr int n_rounds = 20;

}  // namespace

ErrorParts likeliest_parts(const Leftovers& leftovers, bool allows_absolute_part) {
  const double extra = trust_in_assumed_errors / static_cast<double>(leftovers.values.size());
  const Eigen::ArrayXd squares = leftovers.squares + extra * leftovers.assumed_errors.square();
  const Eigen::ArrayXd freedom = leftovers.freedom + extra;
  Matrix shapes(squares.size(), 2);
  shapes << leftovers.values.square(), Vector::Ones(squares.size());
  const auto variances_for = [&](const Eigen::Vector2d& parts) -> Eigen::ArrayXd {
    return leftovers.least_errors.square() + (shapes * parts).array();
  };
  const auto cost_of = [&](const Eigen::Vector2d& parts) {
    const Eigen::ArrayXd variances = variances_for(parts);
    return (freedom * variances.log() + squares / variances).sum();
  };
  // Fisher's scoring for the squares of the parts, one at a time.
  const auto improved = [&](Eigen::Vector2d parts, int n_parts) {
    for (int turn = 0; turn < n_rounds * n_parts; ++turn) {
      const int part = turn % n_parts;
      const Eigen::ArrayXd variances = variances_for(parts);
      const Eigen::ArrayXd slopes = shapes.col(part).array() / variances;
      parts[part] = std::max(0.0, parts[part] + (slopes * (squares / variances - freedom)).sum() /
                                                    (freedom * slopes.square()).sum());
    }
    return parts;
  };
  Eigen::Vector2d parts = improved({0, 0}, 1);
  if (allows_absolute_part) {
    const Eigen::Vector2d both = improved(parts, 2);
    parts = cost_of(both) < cost_of(parts) - price_of_a_part ? both : parts;
  }
  return {std::sqrt(parts[0]), std::sqrt(parts[1])};
}

}  // namespace ohmlens
