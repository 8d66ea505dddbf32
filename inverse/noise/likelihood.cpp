#include "ohmlens/inverse/noise/likelihood.h"

#include <cmath>
#include <numbers>

namespace ohmlens {

Vector ErrorParts::errors(const Vector& least, const Vector& values) const {
  return (least.array().square() + (relative * values.array()).square() + absolute * absolute)
      .sqrt();
}

double confidence_in(const Miss& miss, double blunder_share) {
  constexpr double squared_width = 25;  // of the blunders, in squared errors
  const double square = miss.size * miss.size;
  const double wide = squared_width + miss.variance;
  const double if_sound = (1 - blunder_share) * std::exp(-miss.squared_score() / 2) /
                          std::sqrt(2 * std::numbers::pi * (1 + miss.variance));
  const double if_blunder = blunder_share * std::sqrt(wide) / (std::numbers::pi * (wide + square));
  return (if_sound + if_blunder * 2 / (squared_width + square)) / (if_sound + if_blunder);
}

}  // namespace ohmlens
