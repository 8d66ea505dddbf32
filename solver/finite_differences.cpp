#include "ohmlens/solver/finite_differences.h"

#include <cmath>
#include <limits>

namespace ohmlens {

Functions with_differences(Functions functions, const Penalty& penalty) {
  // The cube root of the relative error balances rounding against the third derivative.
  const double step = std::cbrt(std::numeric_limits<double>::epsilon());
  const double outer_step = functions.gradient ? step : std::cbrt(step * step);
  if (!functions.gradient) {
    functions.gradient = [=, value = functions.value](const Vector& x, const Sample& terms) {
      const Vector lengths = step * x.cwiseAbs().cwiseMax(1);
      const Vector ahead = penalty.project(x + lengths);
      const Vector behind = penalty.project(x - lengths);
      Vector gradient = Vector::Zero(x.size());
      Vector moved = x;
      for (Index j = 0; j < x.size(); ++j) {
        moved[j] = ahead[j];
        const double there = value(moved, terms);
        moved[j] = behind[j];
        gradient[j] =
            ahead[j] > behind[j] ? (there - value(moved, terms)) / (ahead[j] - behind[j]) : 0;
        moved[j] = x[j];
      }
      return gradient;
    };
  }
  if (!functions.hessian_times) {
    functions.hessian_times = [=, gradient = functions.gradient](
                                  const Vector& x, const Sample& terms, const Vector& v) -> Vector {
      if (v.isZero(0)) {
        return v;
      }
      // Two points that differ by 2 length v, and are moved together into the bounds.
      const double length = outer_step * std::max(1.0, x.norm()) / v.norm();
      const Vector ahead = penalty.project(penalty.project(x - length * v) + 2 * length * v);
      const Vector behind = penalty.project(ahead - 2 * length * v);
      return (gradient(ahead, terms) - gradient(behind, terms)) / (2 * length);
    };
  }
  return functions;
}

}  // namespace ohmlens
