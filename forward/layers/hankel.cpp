#include "ohmlens/forward/layers/hankel.h"

#include <cmath>
#include <complex>
#include <numbers>

namespace ohmlens {
namespace {

using Complex = std::complex<double>;
using namespace std::complex_literals;
using std::numbers::pi;

constexpr double step = 0.25;        // in log |k|; the error is about exp(-pi^2 / (2 step))
constexpr double lowest = 1e-9;      // |k| x distance; less adds a constant, which a dipole cancels
constexpr double highest = 40;       // the integrand has fallen by exp(-highest / sqrt 2)
constexpr double series_limit = 12;  // of |z|; both expansions are good to 1e-11 there

/// H0 of the first kind, on the ray.
Complex hankel(Complex z) {
  constexpr int n_asymptotic_terms = 16;
  constexpr double negligible = 1e-30;  // a term's squared size
  Complex term = 1;
  Complex sum = 1;
  if (std::norm(z) > series_limit * series_limit) {
    const Complex ratio = -1i / (8.0 * z);
    for (int k = 1; k < n_asymptotic_terms; ++k) {
      sum += term *= ratio * (std::pow(2 * k - 1, 2) / k);
    }
    return std::sqrt(2.0 / (pi * z)) * std::exp(1i * (z - pi / 4)) * sum;
  }
  Complex weighted = 0;  // the terms of J0 times the harmonic numbers
  double harmonic = 0;
  for (int k = 1; std::norm(term) > negligible; ++k) {
    sum += term *= -z * z / (4.0 * k * k);
    weighted += (harmonic += 1.0 / k) * term;
  }
  const Complex log_of_half(0.5 * std::log(std::norm(z) / 4), pi / 4);
  return sum + 2i / pi * ((log_of_half + std::numbers::egamma) * sum - weighted);
}

}  // namespace

HankelRule::HankelRule(double nearest, double farthest) {
  const double first = std::log(lowest / farthest);
  const auto count = static_cast<Index>((std::log(highest / nearest) - first) / step) + 2;
  nodes_ = Eigen::ArrayXcd::NullaryExpr(count, [&](Index i) {
    return std::polar(std::exp(first + step * static_cast<double>(i)), pi / 4);
  });
}

Eigen::ArrayXcd HankelRule::weights(double r) const {
  return nodes_.unaryExpr([&](Complex k) {
    return step * k * (r == 0 ? 1 : std::norm(k * r) > highest * highest ? 0 : hankel(k * r));
  });
}

}  // namespace ohmlens
