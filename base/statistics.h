#pragma once

#include <vector>

namespace ohmlens {

/// The value at the given fraction of the sorted list, without interpolation; NaN if it is empty.
double quantile(std::vector<double> values, double fraction);

inline double median(std::vector<double> values) { return quantile(std::move(values), 0.5); }

}  // namespace ohmlens
