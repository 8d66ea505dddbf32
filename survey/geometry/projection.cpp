#include "ohmlens/survey/geometry/projection.h"

#include <cmath>
#include <format>

#include "ohmlens/base/plug_in.h"
#include "ohmlens/base/text.h"

namespace ohmlens {

std::string utm_zone_of(const Position& point) {
  const int zone = static_cast<int>(std::floor((point.x() + 540) / 6)) % 60 + 1;
  return std::format("EPSG:{}", (point.y() < 0 ? 32700 : 32600) + zone);
}

std::vector<Position> projected(const std::vector<Position>& points, const std::string& system) {
  return plug_in<ProjPlugIn>().project(points, system);
}

void check_coordinate_system(const std::string& system, const std::optional<Position>& place) {
  plug_in<ProjPlugIn>().check(system, place);
}

std::string system_named(const std::string& text) {
  const bool is_number = !text.empty() && text.find_first_not_of("0123456789") == std::string::npos;
  return is_number                               ? "EPSG:" + text
         : lower_case(text).starts_with("epsg:") ? "EPSG:" + text.substr(5)
                                                 : text;
}

}  // namespace ohmlens
