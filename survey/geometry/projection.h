#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ohmlens/base/types.h"

namespace ohmlens {

// A coordinate system is any name that PROJ knows, such as EPSG:25832. Its x is the easting.

/// The UTM zone of a longitude and a latitude in degrees.
std::string utm_zone_of(const Position& point);

/// From WGS 84's longitude and latitude; the heights stay. Throws an InputError if the system
/// stretches the ground there, since the geometric factors would be wrong.
std::vector<Position> projected(const std::vector<Position>& points, const std::string& system);

/// Throws an InputError unless it is a map in metres, and is meant for where any `place` lies.
void check_coordinate_system(const std::string& system, const std::optional<Position>& place = {});

/// A bare number is a code of the EPSG.
std::string system_named(const std::string& text);

struct ProjPlugIn {
  static constexpr auto name = "proj";

  decltype(&projected) project;
  decltype(&check_coordinate_system) check;
};

}  // namespace ohmlens
