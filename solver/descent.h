#pragma once

#include "ohmlens/solver/iterate.h"
#include "ohmlens/solver/line_search.h"
#include "ohmlens/solver/penalty.h"

namespace ohmlens {

enum class LineSearch { armijo, wolfe };

struct DescentOptions {
  LineSearch search = LineSearch::armijo;
  double first_step = 1;
  double sufficient_decrease = 1e-4;  // c1
  double curvature = 0.9;             // c2 of the Wolfe search
};

/// The point that a line search from `from` along `direction` accepts; none if it fails. It throws
/// NotFinite if the direction, or even the shortest trial, is not finite.
std::optional<Iterate> descend(const Iterate& from, const Vector& direction,
                               const DescentOptions& options = {});
/// The same, on a device if the direction is on one.
std::optional<Iterate> descend_along(const Iterate& from, const PlacedVector& direction,
                                     const DescentOptions& options);

/// Armijo's search on F + r from `from` towards `target`, with g'p + r(x + p) - r(x) as the slope.
std::optional<Iterate> descend_towards(const Iterate& from, const Vector& target,
                                       const Penalty& penalty);

/// A length for the first step along -g, where no curvature is known yet.
double first_gradient_step(const Iterate& start);

}  // namespace ohmlens
