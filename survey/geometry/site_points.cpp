#include "ohmlens/survey/geometry/site_points.h"

#include <cmath>
#include <format>

#include "ohmlens/base/input_error.h"

namespace ohmlens {
namespace {

/// This and anything lower is a mark, not a resistivity.
constexpr double no_data = -999;
/// In ohm m. They span metals and dry rock, so a value beyond them is a mistake.
constexpr double least_resistivity = 1e-9;
constexpr double largest_resistivity = 1e12;

/// In 2D, z is how far the point lies beside the model.
Position in_meshes(const SiteTable::Row& row, const Site& site) {
  Position user = row.place;
  user.z() = std::isnan(user.z()) ? site.origin.z() : user.z();
  Position point = site.from_user(user);
  if (std::isnan(user.y())) {
    point = site.profile ? Position(site.distance_in_mesh(user.x()), user.z() - site.origin.z(), 0)
                         : site.from_user({user.x(), user.z(), site.origin.z()});
  }
  if (std::isnan(row.place.z())) {
    point[site.dimension() - 1] += site.depth_of(point) - row.depth;
  }
  return point;
}

}  // namespace

bool is_well_beside(const Position& point, const Profile& profile) {
  constexpr double max_spacings = 2;
  constexpr double max_share_of_length = 0.05;  // where that allows more
  return std::abs(point.z()) >
         std::max(max_spacings * profile.spacing, max_share_of_length * profile.length());
}

SitePoints points_in(const SiteTable& table, const Site& site, bool with_resistivities) {
  const std::string& file = table.name;
  SitePoints result;
  Index number = 0;
  Index n_beside = 0;
  for (const SiteTable::Row& row : table.rows) {
    ++number;
    if (with_resistivities && (std::isnan(row.resistivity) || row.resistivity <= no_data)) {
      continue;
    }
    const bool has_height =
        std::isnan(row.place.z()) ? row.depth >= 0 && site.depth_of : !(row.depth > 0);
    if (!std::isfinite(row.place.x()) || (site.dimension() == 3 && !std::isfinite(row.place.y())) ||
        !has_height ||
        (with_resistivities &&
         !(row.resistivity > least_resistivity && row.resistivity < largest_resistivity))) {
      throw InputError(
          file, std::format("point {} needs {}, either a height z or a positive depth{}", number,
                            site.dimension() == 3 ? "x, y" : "x",
                            with_resistivities ? ", and a positive resistivity" : ""));
    }
    Position point = in_meshes(row, site);
    if (site.profile && is_well_beside(point, *site.profile)) {
      ++n_beside;
      continue;
    }
    point.z() = site.dimension() == 2 ? 0 : point.z();
    result.points.push_back(point);
    result.resistivities.push_back(row.resistivity);
  }
  if (result.points.empty()) {
    throw InputError(file, n_beside > 0 ? "all its points lie well beside the line"
                                        : "the table holds no points");
  }
  if (n_beside > 0) {
    result.notes.push_back(
        std::format("{} points of {} lie well beside the line, and are left out.", n_beside, file));
  }
  return result;
}

}  // namespace ohmlens
