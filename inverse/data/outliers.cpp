#include "ohmlens/inverse/data/outliers.h"

#include <cmath>

#include "ohmlens/base/statistics.h"

namespace ohmlens {
namespace {

constexpr double deviations_per_median = 1.4826;
constexpr double cauchy_width = 2.385;  // 95% efficient on Gaussian noise

Eigen::ArrayXd in_units_of_scatter(const Vector& residuals, double target_chi2) {
  const double scatter = std::sqrt(std::max(target_chi2, robust_chi2(residuals)));
  return residuals.array().isNaN().select(0, residuals.array().abs() / scatter);
}

}  // namespace

double robust_chi2(const Vector& residuals) {
  std::vector<double> sizes;
  for (const double residual : residuals) {
    if (!std::isnan(residual)) {
      sizes.push_back(std::abs(residual));
    }
  }
  return std::pow(deviations_per_median * median(sizes), 2);
}

Vector cauchy_weights(const Vector& residuals, double target_chi2) {
  return 1 / (1 + (in_units_of_scatter(residuals, target_chi2) / cauchy_width).square());
}

}  // namespace ohmlens
