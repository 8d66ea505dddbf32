#pragma once

#include "ohmlens/survey/geometry/site.h"

namespace ohmlens {

/// Places in the user's coordinates, such as an interface or a log.
struct SiteTable {
  struct Row {
    /// On a profile y may be missing, and x is then the one that its pictures show.
    Position place;
    double depth = missing;  // below the ground, where z is missing
    double resistivity = missing;
  };

  std::string name;
  std::vector<Row> rows;
};

/// The same in the coordinates of a site's meshes.
struct SitePoints {
  std::vector<Position> points;
  std::vector<double> resistivities;  // if they were asked for
  std::vector<std::string> notes;
};

/// Whether a point, with its distance from a profile as z, lies too far off to tell of the section.
bool is_well_beside(const Position& point, const Profile& profile);

/// Points that lie well beside a profile are passed over, as are those with no resistivity.
SitePoints points_in(const SiteTable& table, const Site& site, bool with_resistivities);

}  // namespace ohmlens
