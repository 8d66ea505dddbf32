#include <proj.h>

#include <cmath>
#include <format>
#include <memory>

#include "ohmlens/base/input_error.h"
#include "ohmlens/survey/geometry/projection.h"

namespace ohmlens {
namespace {

using ProjContext = std::unique_ptr<PJ_CONTEXT, decltype(&proj_context_destroy)>;
using ProjObject = std::unique_ptr<PJ, decltype(&proj_destroy)>;

ProjContext quiet_context() {
  ProjContext context(proj_context_create(), proj_context_destroy);
  proj_log_level(context.get(), PJ_LOG_NONE);
  proj_context_set_enable_network(context.get(), 0);
  return context;
}

ProjObject owned(PJ* object) { return {object, proj_destroy}; }

/// From WGS 84's longitude and latitude to the easting and the northing.
ProjObject conversion_to(PJ_CONTEXT* context, const std::string& system) {
  const ProjObject operation =
      owned(proj_create_crs_to_crs(context, "EPSG:4326", system.c_str(), nullptr));
  ProjObject east_first =
      owned(operation ? proj_normalize_for_visualization(context, operation.get()) : nullptr);
  if (!east_first) {
    throw InputError(std::format("no conversion is known from WGS 84 to {:?}", system));
  }
  return east_first;
}

void check_place(PJ_CONTEXT* context, const PJ* map, const std::string& system,
                 const Position& place) {
  constexpr double margin = 4;  // degrees; countries stretch a zone beyond its own edge
  double west = -180;
  double south = -90;
  double east = 180;
  double north = 90;
  proj_get_area_of_use(context, map, &west, &south, &east, &north, nullptr);
  const auto [longitude, latitude] = proj_trans(conversion_to(context, system).get(), PJ_INV,
                                                proj_coord(place.x(), place.y(), 0, HUGE_VAL))
                                         .xy;
  const double width = east - west + (east < west ? 360 : 0);
  if (!(std::abs(std::remainder(longitude - west - width / 2, 360)) < width / 2 + margin &&
        latitude > south - margin && latitude < north + margin)) {
    throw InputError(
        std::format("x = {:.0f}, y = {:.0f} lies outside the area of {}; local coordinates need an "
                    "origin, as EAST,NORTH in metres",
                    place.x(), place.y(), system));
  }
}

void check_system(const std::string& system, const std::optional<Position>& place) {
  const ProjContext context = quiet_context();
  ProjObject map = owned(proj_create(context.get(), system.c_str()));
  if (!map || proj_is_crs(map.get()) == 0) {
    throw InputError(std::format(
        "the coordinate system {:?} is unknown; give its code, as in EPSG:25832", system));
  }
  if (proj_get_type(map.get()) == PJ_TYPE_COMPOUND_CRS) {
    map = owned(proj_crs_get_sub_crs(context.get(), map.get(), 0));
  }
  double unit = 0;
  if (proj_get_type(map.get()) == PJ_TYPE_PROJECTED_CRS) {
    const ProjObject axes = owned(proj_crs_get_coordinate_system(context.get(), map.get()));
    proj_cs_get_axis_info(context.get(), axes.get(), 0, nullptr, nullptr, nullptr, &unit, nullptr,
                          nullptr, nullptr);
  }
  if (unit != 1) {
    throw InputError(
        std::format("the coordinate system {:?} is no map in metres; columns named latitude and "
                    "longitude need none, and get their UTM zone",
                    system));
  }
  if (place) {
    check_place(context.get(), map.get(), system, *place);
  }
}

std::vector<Position> project_points(const std::vector<Position>& points,
                                     const std::string& system) {
  constexpr double largest_stretch = 0.005;
  constexpr double step = 1e-4;  // degrees
  check_system(system, {});
  const ProjContext context = quiet_context();
  const ProjObject east_first = conversion_to(context.get(), system);
  const auto on_map = [&](const Position& point) -> Position {
    const PJ_XY place =
        proj_trans(east_first.get(), PJ_FWD, proj_coord(point.x(), point.y(), 0, HUGE_VAL)).xy;
    return {place.x, place.y, point.z()};
  };
  const ProjObject globe = owned(proj_create(context.get(), "+proj=longlat +ellps=WGS84"));
  const auto in_radians = [](const Position& point) {
    return proj_coord(proj_torad(point.x()), proj_torad(point.y()), 0, 0);
  };
  std::vector<Position> places;
  for (const Position& point : points) {
    const Position north = point + Position(0, step, 0);
    const double stretch = (on_map(north) - places.emplace_back(on_map(point))).head<2>().norm() /
                           proj_lp_dist(globe.get(), in_radians(point), in_radians(north));
    if (!(std::abs(stretch - 1) < largest_stretch)) {
      throw InputError(
          std::format("{} is not true to scale at latitude {:g} and longitude {:g}; check the "
                      "columns, or take {}",
                      system, point.y(), point.x(), utm_zone_of(point)));
    }
  }
  return places;
}

}  // namespace

extern "C" const ProjPlugIn ohmlens_plug_in{project_points, check_system};

}  // namespace ohmlens
