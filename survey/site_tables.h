#pragma once

#include "ohmlens/survey/site.h"

namespace ohmlens {

/// Points in the coordinates of a site's meshes, such as an interface or a log.
struct SitePoints {
  std::vector<Position> points;
  std::vector<double> resistivities;  // if they were asked for
  std::vector<std::string> notes;
};

/// From named columns, or plain rows of x z or x y z and perhaps a resistivity. A column `depth`
/// counts down from the ground. On a profile y may be left out, and x is then the one that its
/// pictures show; points that lie well beside it are passed over, as are those with no resistivity.
SitePoints read_site_points(const std::string& file, const Site& site, bool with_resistivities);

}  // namespace ohmlens
