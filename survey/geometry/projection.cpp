#include "ohmlens/survey/geometry/projection.h"

#include <cmath>
#include <format>

#include "ohmlens/base/plug_in.h"

namespace ohmlens {

std::string utm_zone_of(const Position& point) {
  const int zone = static_cast<int>(std::floor((point.x() + 540) / 6)) % 60 + 1;
  return std::format("EPSG:{}", (point.y() < 0 ? 32700 : 32600) + zone);
}

std::vector<Position> projected(const std::vector<Position>& points, const std::string& system) {
  return plug_in<ProjPlugIn>().project(points, system);
}

void check_coordinate_system(const std::string& system) { plug_in<ProjPlugIn>().check(system); }

}  // namespace ohmlens
