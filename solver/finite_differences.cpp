#include "ohmlens/solver/finite_differences.h"

#include <cmath>
#include <limits>

namespace ohmlens {

Functions with_differences(Functions functions) {
  // The cube root of the relative error balances rounding against the third derivative.
  const double step = std::cbrt(std::numeric_limits<double>::epsilon());
  const double outer_step = functions.gradient ? step : std::cbrt(step * step);
  if (!functions.gradient) {
    functions.gradient = [step, value = functions.value](const Vector& x, const Sample& terms) {
      Vector gradient(x.size());
      Vector moved = x;
      for (Index j = 0; j < x.size(); ++j) {
        const double length = step * std::max(1.0, std::abs(x[j]));
        moved[j] = x[j] + length;
        const double ahead = value(moved, terms);
        moved[j] = x[j] - length;
        gradient[j] = (ahead - value(moved, terms)) / (2 * length);
        moved[j] = x[j];
      }
      return gradient;
    };
  }
  if (!functions.hessian_times) {
    functions.hessian_times = [outer_step, gradient = functions.gradient](
                                  const Vector& x, const Sample& terms, const Vector& v) -> Vector {
      if (v.isZero(0)) {
        return v;
      }
      const double length = outer_step * std::max(1.0, x.norm()) / v.norm();
      return (gradient(x + length * v, terms) - gradient(x - length * v, terms)) / (2 * length);
    };
  }
  return functions;
}

}  // namespace ohmlens
