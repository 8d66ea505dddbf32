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

void check_system(const std::string& system) {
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
}

std::vector<Position> project_points(const std::vector<Position>& points,
                                     const std::string& system) {
  constexpr double largest_stretch = 0.005;
  constexpr double step = 1e-4;  // degrees
  check_system(system);
  const ProjContext context = quiet_context();
  const ProjObject operation =
      owned(proj_create_crs_to_crs(context.get(), "EPSG:4326", system.c_str(), nullptr));
  const ProjObject east_first =
      owned(operation ? proj_normalize_for_visualization(context.get(), operation.get()) : nullptr);
  if (!east_first) {
    throw InputError(std::format("no conversion is known from WGS 84 to {:?}", system));
  }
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
