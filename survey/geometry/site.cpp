#include "ohmlens/survey/geometry/site.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <numbers>
#include <set>

#include "ohmlens/base/input_error.h"
#include "ohmlens/survey/geometry/burial.h"
#include "ohmlens/survey/geometry/distant_poles.h"
#include "ohmlens/survey/geometry/draping.h"
#include "ohmlens/survey/geometry/geometric_factor.h"
#include "ohmlens/survey/geometry/height_field.h"

namespace ohmlens {
namespace {

constexpr double largest_vessel = 2;  // m; the radius of a body that is surely not open ground

std::vector<Position> places_of(const std::vector<int>& electrodes, const Survey& survey) {
  std::vector<Position> places(electrodes.size());
  std::ranges::transform(electrodes, places.begin(), [&](int i) { return survey.electrodes[i]; });
  return places;
}

void take_electrodes(Site& site, const Survey& survey) {
  for (const Position& electrode : survey.electrodes) {
    site.electrodes.push_back(site.from_user(electrode));
  }
}

/// For a line on a map.
std::string describe_ends(const Site& site, const Profile& profile) {
  std::array ends{profile.line.front(), profile.line.back()};
  if (site.is_shown_reversed()) {
    std::swap(ends[0], ends[1]);
  }
  const auto [first, last] = site.compass_points();
  const auto describe = [&](int electrode, const char* point) {
    const Position place = profile.to_user(profile.electrodes[electrode]);
    return std::format("electrode {} in the {} (x = {:.2f}, y = {:.2f})", electrode + 1, point,
                       place.x(), place.y());
  };
  return std::format("The distance along the line runs from {} to {}.", describe(ends[0], first),
                     describe(ends[1], last));
}

/// Two shores at one level, with nothing higher between them.
bool could_be_a_lake_bed(const Profile& profile) {
  constexpr double least_depth = 0.3;  // in spacings; less water hardly changes a reading
  constexpr double level = 0.1;        // over the depth
  const auto height_of = [&](int i) {
    return profile.terrain.height_at(profile.electrodes[i].x());
  };
  const auto [lowest, highest] =
      std::ranges::minmax(profile.line | std::views::transform(height_of));
  const double shore = std::min(height_of(profile.line.front()), height_of(profile.line.back()));
  return shore - lowest > least_depth * profile.spacing &&
         highest - shore < level * (shore - lowest);
}

Site profile_site(const Survey& survey) {
  const Profile profile = profile_of(survey);
  Site site{.shape = Shape::profile, .origin = profile.origin};
  site.axes << profile.direction, Position::UnitZ(), profile.direction.cross(Position::UnitZ());
  site.electrodes = profile.electrodes;
  site.spread = profile.line;
  site.depth_of = [terrain = profile.terrain](const Position& point) {
    return terrain.height_at(point.x()) - point.y();
  };
  site.is_flat = profile.is_flat();
  site.profile = profile;
  site.notes = profile.notes;
  if (profile.direction.y() != 0) {
    site.notes.push_back(describe_ends(site, profile));
  }
  if (!survey.has_buried_electrodes() && could_be_a_lake_bed(profile)) {
    site.warnings.emplace_back(
        "The line dips between two ends of one height, and is taken as dry ground. If it lies "
        "under "
        "water, set Geometry/Water level.");
  }
  return site;
}

/// The direction in plan that gives the smallest box round the points, unless x is nearly as good.
Position main_direction(const std::vector<Position>& points) {
  constexpr double worth_turning = 0.8;     // the area, over that of the box along x
  constexpr double improvement = 0.999;     // so that rounding does not choose between equal boxes
  constexpr std::size_t max_samples = 200;  // each costs a pass over all points
  constexpr double rounding = 1e-9;         // ends the quarter turns of a direction at 45 degrees
  const auto area = [&](const Position& direction) {
    Eigen::AlignedBox2d box;
    for (const Position& point : points) {
      const Position shift = point - points[0];
      box.extend(Eigen::Vector2d(shift.dot(direction), direction.cross(shift).z()));
    }
    return box.volume();
  };
  Position best = Position::UnitX();
  double least = worth_turning * area(best);
  for (std::size_t i = 1; i < points.size(); i += 1 + points.size() / max_samples) {
    for (const Position& from : {points[0], points[i - 1]}) {
      Position direction(points[i].x() - from.x(), points[i].y() - from.y(), 0);
      if (direction.isZero(0)) {
        continue;
      }
      for (direction.normalize(); direction.x() < std::abs(direction.y()) - rounding;) {
        direction = Position::UnitZ().cross(direction);
      }
      if (const double size = area(direction); size < improvement * least) {
        least = size;
        best = direction;
      }
    }
  }
  return best;
}

Site volume_site(Survey& survey) {
  const std::size_t n_notes = survey.notes.size();
  const std::size_t n_warnings = survey.warnings.size();
  if (!survey.has_buried_electrodes()) {
    try {
      drape_area(survey, std::exchange(survey.topography, {}));
    } catch (const InputError& error) {
      throw InputError(survey.file, error.what());
    }
  }
  Site site{.shape = Shape::volume, .spread = electrodes_in_use(survey)};
  site.notes.assign(survey.notes.begin() + n_notes, survey.notes.end());
  site.warnings.assign(survey.warnings.begin() + n_warnings, survey.warnings.end());
  std::vector<int> on_ground = site.spread;
  std::erase_if(on_ground, [&](int i) { return survey.is_buried(i); });
  take_distant_poles(site.spread, survey.electrodes, distant_pole_factor);
  const std::vector<Position> places = places_of(site.spread, survey);
  const Position along = main_direction(places);
  site.axes << along, Position::UnitZ().cross(along), Position::UnitZ();
  site.origin = places[0];
  Eigen::AlignedBox3d box;
  std::ranges::for_each(places, [&](const Position& place) { box.extend(site.from_user(place)); });
  site.origin = site.to_user(box.center());
  std::vector<Position> ground = places_of(on_ground, survey);
  const double spacing = typical_step(site.spread, survey.electrodes);
  refuse_sunken_electrodes(ground, survey, spacing);
  constexpr double least_clearance = 0.5;  // of a terrain point from any electrode, in spacings
  const std::optional<HeightField> near =
      ground.empty() ? std::nullopt : std::optional(HeightField(ground));
  for (const Position& point : survey.topography) {  // the electrodes know their own places best
    if (!near || near->distance_to_nearest(point) > least_clearance * spacing) {
      ground.push_back(point);
    }
  }
  site.origin.z() = ground[0].z();
  std::ranges::for_each(ground, [&](Position& point) { point = site.from_user(point); });
  site.is_flat = std::ranges::all_of(ground, [](const Position& point) { return point.z() == 0; });
  site.depth_of = [](const Position& point) { return -point.z(); };
  if (!site.is_flat) {
    site.depth_of = [field = HeightField(ground)](const Position& point) {
      return field.height_at(point) - point.z();
    };
  }
  take_electrodes(site, survey);
  site.notes.emplace_back(
      std::format("Geometry: open ground in 3D, {}. Geometry/Type changes that.",
                  site.is_flat ? "with a level surface"
                               : "whose heights are terrain, level beyond its last points"));
  return site;
}

Site closed_site(const Survey& survey, Shape shape, const GeometryOptions& options) {
  Site site{.shape = shape, .spread = electrodes_in_use(survey)};
  for (const Reading& reading : survey.readings) {
    if (reading.electrodes.has_remote() && is_measurable(reading.electrodes, survey.electrodes)) {
      throw InputError(survey.file_of(reading), reading.line,
                       "a closed body has no remote pole; give that electrode's position");
    }
  }
  const std::vector<Position> places = places_of(site.spread, survey);
  const Taper taper = taper_of(places);
  site.outline = Outline::through(taper.as_at(taper.level, places));
  const auto [lowest, highest] =
      std::ranges::minmax(places, {}, [](const Position& p) { return p.z(); });
  if (!site.outline ||
      (shape == Shape::outline && highest.z() - lowest.z() > site.outline->mean_radius())) {
    throw InputError(survey.file,
                     shape == Shape::outline
                         ? "the electrodes do not form one level ring, as an outline needs"
                         : "the electrodes do not stand round a column");
  }
  site.origin = site.outline->centre();
  site.origin.z() = highest.z();
  site.depth_of = [](const Position& point) { return -point.z(); };
  if (shape == Shape::column) {
    const double margin =
        highest.z() > lowest.z() ? site.outline->mean_radius() / 2 : site.outline->mean_radius();
    site.origin.z() = options.surface.value_or(highest.z() + margin);
    const double bottom = options.bottom.value_or(lowest.z() - margin);
    site.column_height = site.origin.z() - bottom;
    if (site.origin.z() < highest.z() || bottom > lowest.z() || site.column_height <= 0) {
      throw InputError(survey.file,
                       "some electrodes lie above Geometry/Surface or below Geometry/Bottom");
    }
    if (taper.width_at(bottom) <= 0 || taper.width_at(site.origin.z()) <= 0) {
      throw InputError(survey.file,
                       "the column narrows to a point; set Geometry/Bottom and Geometry/Surface");
    }
    if (taper.rate != 0) {
      site.outline = Outline::through(taper.as_at(site.origin.z(), places));
      site.taper = taper.rate / taper.width_at(site.origin.z());
    }
    site.notes.push_back(
        std::format("Geometry: a closed{} column from z = {:g} to {:g} m. Geometry/Bottom, "
                    "Geometry/Surface, Mesh/File and "
                    "Geometry/Type change that.",
                    taper.rate != 0 ? ", tapered" : "", bottom, site.origin.z()));
  } else {
    site.notes.emplace_back(
        "Geometry: a ring round a long closed body (2.5D), with a smooth outline through the "
        "electrodes. Geometry/Type = volume would put them on open ground.");
  }
  if (!options.shape && site.outline.value().mean_radius() > largest_vessel) {
    site.warnings.push_back(
        std::format("The ring is {:.3g} m wide, but is taken as a closed body. For a loop on the "
                    "ground, set Geometry/Type = volume.",
                    2 * site.outline.value().mean_radius()));
  }
  take_electrodes(site, survey);
  for (Position& electrode : site.electrodes) {
    electrode.z() = shape == Shape::outline ? 0 : electrode.z();
  }
  return site;
}

/// The ground is level, at the mean height of its known points.
Site layered_site(Survey& survey, const GeometryOptions& options) {
  Site site{.shape = Shape::layered, .spread = electrodes_in_use(survey)};
  site.notes = settle_burial(survey, options.surface, options.water_level,
                             options.steep_chains.value_or(SteepChains::boreholes));
  std::vector<Position> ground = survey.topography;
  Eigen::AlignedBox3d box;
  for (const int electrode : site.spread) {
    box.extend(survey.electrodes[electrode]);
    if (!survey.is_buried(electrode)) {
      ground.push_back(survey.electrodes[electrode]);
    }
  }
  const HeightField surface(ground);
  site.origin = box.center();
  site.origin.z() = surface.height_at(site.origin);
  site.axes << Position::UnitX(), Position::UnitZ(), -Position::UnitY();
  site.depth_of = [](const Position& point) { return -point.y(); };
  take_electrodes(site, survey);
  for (const int i : site.spread) {
    const Position& place = survey.electrodes[i];
    site.electrodes[i].y() =
        survey.is_buried(i) ? std::min(0.0, place.z() - surface.height_at(place)) : 0;
  }
  site.notes.emplace_back("Geometry: level layers (1D). Geometry/Type changes that.");
  return site;
}

/// Such readings say nothing of how the ground changes sideways.
bool share_one_centre(const Survey& survey) {
  constexpr std::size_t least_readings = 5;
  constexpr double rounding = 1e-3;  // of the distance from A to B
  std::optional<Position> centre;
  return survey.readings.size() >= least_readings &&
         std::ranges::all_of(survey.readings, [&](const Reading& reading) {
           if (reading.electrodes.has_remote()) {
             return false;
           }
           const auto [a, b, m, n] = reading.electrodes;
           const std::vector<Position>& places = survey.electrodes;
           centre = centre.value_or((places[a] + places[b]) / 2);
           return (places[a] + places[b] - 2 * *centre).norm() +
                      (places[m] + places[n] - 2 * *centre).norm() <
                  rounding * (places[a] - places[b]).norm();
         });
}

/// As pyGIMLi saves a crosshole survey: a few values of x, and y below zero.
bool may_have_depths_in_y(const Survey& survey) {
  constexpr std::size_t least_per_hole = 4;  // electrodes, on average
  std::set<double> holes;
  for (const Position& place : survey.electrodes) {
    if (place.z() != 0 || place.y() > 0) {
      return false;
    }
    holes.insert(place.x());
  }
  return holes.size() > 1 && least_per_hole * holes.size() <= survey.electrodes.size();
}

bool has_cliffs(const Site& site, const Survey& survey) {
  constexpr double cliff_slope = 1.5;     // 56 degrees, which loose ground does not hold
  constexpr double least_height = 0.003;  // over the size of the site; a lower step does not matter
  const double length = site.bounds().diagonal().norm();
  for (std::size_t i = 1; i < site.spread.size(); ++i) {
    const Position step = survey.electrodes[site.spread[i]] - survey.electrodes[site.spread[i - 1]];
    if (!survey.is_buried(site.spread[i]) && !survey.is_buried(site.spread[i - 1]) &&
        std::abs(step.z()) > cliff_slope * step.head<2>().norm() &&
        std::abs(step.z()) > least_height * length) {
      return true;
    }
  }
  return false;
}

std::optional<Shape> closed_shape(const Survey& survey, const GeometryOptions& options) {
  const bool has_poles = std::ranges::any_of(survey.readings, [](const Reading& reading) {
    return reading.electrodes.b == remote || reading.electrodes.n == remote;
  });
  if (has_poles || survey.has_buried_electrodes() || !survey.topography.empty() ||
      options.water_level) {
    return std::nullopt;
  }
  const std::vector<Position> places = places_of(electrodes_in_use(survey), survey);
  const Taper taper = taper_of(places);
  const std::optional<Outline> outline = Outline::through(taper.as_at(taper.level, places));
  if (!outline || !outline->is_evenly_set()) {
    return std::nullopt;
  }
  const auto [lowest, highest] =
      std::ranges::minmax(places, {}, [](const Position& p) { return p.z(); });
  const bool is_small = outline->mean_radius() <= largest_vessel;
  std::set<double> levels;
  std::ranges::for_each(places, [&](const Position& place) { levels.insert(place.z()); });
  // The range of heights that one ring may have, over its radius. A small ring at many heights was
  // set by hand, as on a tree, and may be more uneven.
  constexpr double level_ring = 0.05;
  constexpr double uneven_ring = 0.15;
  if (highest.z() - lowest.z() <=
      (is_small && levels.size() > 2 ? uneven_ring : level_ring) * outline->mean_radius()) {
    return Shape::outline;
  }
  // A large ring is one of boreholes, or lies on terrain.
  constexpr std::size_t least_rings = 2;      // electrodes above one another
  constexpr std::size_t least_per_level = 4;  // or else electrodes at one height
  const bool is_stacked = least_rings * outline->size() <= places.size() ||
                          least_per_level * levels.size() <= places.size();
  return is_small && is_stacked ? std::optional(Shape::column) : std::nullopt;
}

}  // namespace

Eigen::AlignedBox3d Site::bounds() const {
  Eigen::AlignedBox3d box;
  std::ranges::for_each(spread, [&](int electrode) { box.extend(electrodes[electrode]); });
  return box;
}

bool Site::is_shown_reversed() const {
  return profile && axes(0, 0) != 1 && profile->line.front() > profile->line.back();
}

std::array<const char*, 2> Site::compass_points() const {
  constexpr std::array points{"east", "north-east", "north", "north-west",
                              "west", "south-west", "south", "south-east"};
  const Position direction = (is_shown_reversed() ? -1 : 1) * axes.col(0);
  const long eighths =
      8 + std::lround(4 * std::atan2(direction.y(), direction.x()) / std::numbers::pi);
  return {points.at((eighths + 4) % 8), points.at(eighths % 8)};
}

double Site::shown_distance(double in_mesh) const {
  return is_shown_reversed() ? profile.value().length() - in_mesh
                             : in_mesh + (axes(0, 0) == 1 ? origin.x() : 0);
}

double Site::distance_in_mesh(double shown) const {
  return (is_shown_reversed() ? -1 : 1) * (shown - shown_distance(0));
}

Site settle_site(Survey& survey, const GeometryOptions& options) {
  require_positions(survey);
  if (electrodes_in_use(survey).empty()) {
    throw InputError(survey.file, survey.readings[0].line,
                     "no reading has its electrodes at distinct positions");
  }
  if (options.is_layered_for(survey)) {
    return layered_site(survey, options);
  }
  const std::optional<Shape> shape = options.shape ? options.shape : closed_shape(survey, options);
  if (shape == Shape::outline || shape == Shape::column) {
    return closed_site(survey, *shape, options);
  }
  std::vector<std::string> notes;
  std::vector<std::string> warnings;
  const bool has_y_for_height =
      shape != Shape::volume &&
      stand_upright(survey, shape == Shape::profile && may_have_depths_in_y(survey));
  if (has_y_for_height) {
    notes.emplace_back("z is zero throughout, so y is taken as the height.");
  } else if (!shape && may_have_depths_in_y(survey)) {
    warnings.emplace_back(
        "z is zero throughout and no y is positive. If y is the depth in boreholes, set "
        "Geometry/Type = profile.");
  }
  std::ranges::copy(
      settle_burial(survey, options.surface, options.water_level, options.steep_chains),
      std::back_inserter(notes));
  std::optional<Site> site;
  try {
    if (shape != Shape::volume) {
      site = profile_site(survey);
    }
  } catch (const NotALine&) {
    if (shape) {
      throw;
    }
  }
  if (!site) {
    site = volume_site(survey);
  }
  for (const int electrode : site->spread) {
    if (survey.is_buried(electrode) && !(site->depth_of(site->electrodes[electrode]) > 0)) {
      throw InputError(survey.file, std::format("electrode {} is buried, but lies at or above the "
                                                "ground; check its z and the terrain",
                                                electrode + 1));
    }
  }
  site->may_be_a_map = has_y_for_height && !shape && !options.surface && !options.water_level &&
                       !survey.has_buried_electrodes();
  if (options.steep_chains != SteepChains::terrain && has_cliffs(*site, survey)) {
    warnings.emplace_back(
        "The terrain between some electrodes is steeper than 55 degrees. If they are in boreholes, "
        "set Geometry/Surface, or mark them as buried in --electrodes.");
  }
  if (!shape && share_one_centre(survey)) {
    warnings.emplace_back(
        "All readings have one centre, as in a sounding, so they cannot show how the ground "
        "changes "
        "sideways. Geometry/Type = layered inverts them for layers.");
  }
  site->warnings.insert(site->warnings.end(), warnings.begin(), warnings.end());
  site->notes.insert(site->notes.begin(), notes.begin(), notes.end());
  return std::move(*site);
}

}  // namespace ohmlens
