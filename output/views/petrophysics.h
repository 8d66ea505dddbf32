#pragma once

#include <map>
#include <span>

#include "ohmlens/base/dates.h"
#include "ohmlens/base/types.h"

namespace ohmlens {

/// In degrees Celsius, at a date and a depth in m.
using Temperature = std::function<double(Date, double)>;

/// The year's wave, which is damped and delayed with depth. `numbers` are its mean and its
/// amplitude at the surface, and perhaps its damping depth and the day of its peak.
Temperature seasonal_temperature(std::span<const double> numbers);

/// From a table of date, depth and temperature: linear between its dates and depths.
Temperature read_temperatures(const std::string& file);

/// The factor from a resistivity at this temperature to that at 25 degrees.
inline double to_25_degrees(double temperature) { return 1 + 0.02 * (temperature - 25); }

/// Waxman and Smits: sigma = porosity^m S^n (sigma_water + sigma_clay / S) at the saturation S.
/// Without clay it is Archie's law.
struct Soil {
  /// In the order of the members; the last three may be left out.
  explicit Soil(std::span<const double> numbers);

  /// By volume, and at most the porosity.
  double water_content(double resistivity) const;

  double porosity = 0;
  double water_resistivity = 0;  // ohm m
  double m = 2;
  double n = 2;
  double clay_conductivity = 0;  // B Qv, in S/m
};

}  // namespace ohmlens
