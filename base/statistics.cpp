#include "ohmlens/base/statistics.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace ohmlens {

double quantile(std::vector<double> values, double fraction) {
  if (values.empty()) {
    return std::numeric_limits<double>::quiet_NaN();
  }
  const auto place = values.begin() + std::lround(fraction * (values.size() - 1));
  std::nth_element(values.begin(), place, values.end());
  return *place;
}

}  // namespace ohmlens
