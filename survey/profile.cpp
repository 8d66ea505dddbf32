#include "ohmlens/survey/profile.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "ohmlens/base/input_error.h"
#include "ohmlens/base/statistics.h"

namespace ohmlens {
namespace {

constexpr double max_slope = 20;         // 87 degrees; anything steeper is a borehole
constexpr double max_offset = 0.03;      // from the straight line, over its length
constexpr double highest_ground = 9000;  // m; a larger y is a northing

[[noreturn]] void refuse(const Survey& survey, const std::string& layout) {
  throw InputError(survey.file,
                   layout + "; this version models one line of electrodes on the ground surface");
}

bool all_zero(const std::vector<Position>& points, int axis) {
  return std::ranges::all_of(points, [&](const Position& point) { return point[axis] == 0; });
}

/// pyGIMLi keeps the heights of a profile in y and leaves z at zero.
bool has_heights_in_y(const Survey& survey) {
  const std::vector<Position>& points = survey.electrodes;
  if (!all_zero(points, 2) || !all_zero(survey.topography, 2) ||
      (all_zero(points, 1) && all_zero(survey.topography, 1))) {
    return false;
  }
  const double sense = points.back().x() > points.front().x() ? 1 : -1;
  const Position chord = (points.back() - points.front()).normalized();
  bool bends = !survey.topography.empty();
  for (std::size_t i = 1; i < points.size(); ++i) {
    const Position step = points[i] - points[i - 1];
    if (std::abs(step.y()) >= max_slope * sense * step.x() ||
        std::abs(points[i].y()) > highest_ground) {
      return false;
    }
    bends = bends || (step - step.dot(chord) * chord).norm() > 0.01 * step.norm();
  }
  return bends && std::abs(chord.y()) < std::abs(chord.x());
}

/// The line through the two electrodes that lie farthest apart in plan, pointing east or north.
void find_line(const std::vector<Position>& electrodes, Profile& profile) {
  const auto farthest_from = [&](const Position& from) {
    return std::ranges::max(electrodes, {},
                            [&](const Position& to) { return (to - from).head<2>().norm(); });
  };
  Position first = farthest_from(electrodes[0]);
  Position last = farthest_from(first);
  if (std::pair(last.x(), last.y()) < std::pair(first.x(), first.y())) {
    std::swap(first, last);
  }
  profile.origin = first;
  profile.direction = Position(last.x() - first.x(), last.y() - first.y(), 0).normalized();
}

Position to_section(const Profile& profile, const Position& point) {
  const Position shift = point - profile.origin;
  return {shift.dot(profile.direction), shift.z(), 0};
}

/// Orders the electrodes into the terrain, and checks that they form one line.
void trace_terrain(const Survey& survey, const std::vector<Position>& electrodes,
                   Profile& profile) {
  std::vector<int> order(electrodes.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](int i) { return profile.electrodes[i].x(); });
  const double length = profile.electrodes[order.back()].x();
  const auto offset = [&](int i) {
    return (electrodes[i] - profile.to_user(profile.electrodes[i])).norm();
  };
  profile.terrain.points = {profile.electrodes[order[0]]};
  for (std::size_t place = 1; place < order.size(); ++place) {
    const int previous = order[place - 1];
    const int next = order[place];
    const Position step = electrodes[next] - electrodes[previous];
    if (step.isZero(0)) {
      continue;
    }
    const double along = step.dot(profile.direction);
    const double across = (step - along * profile.direction).head<2>().norm();
    if (offset(next) > max_offset * length || across > 0.5 * along) {
      refuse(survey, fmt::format("electrode {} is off the line: the layout is 3D, bent or a closed "
                                 "ring",
                                 next + 1));
    }
    if (std::abs(step.z()) > max_slope * along) {
      refuse(survey, fmt::format("electrodes {} and {} lie above one another, as in a borehole",
                                 previous + 1, next + 1));
    }
    if (along < 1e-7 * length) {
      throw InputError(survey.file,
                       fmt::format("electrodes {} and {} are only {:.2g} m apart; give "
                                   "them one position or their true ones",
                                   previous + 1, next + 1, along));
    }
    profile.terrain.points.push_back(profile.electrodes[next]);
  }
}

/// Whether a topography list holds the heights that the electrodes lack, rather than adding ground
/// beside a line that lies at z = 0.
bool supplies_heights(const Polyline& list, const Profile& profile) {
  if (profile.origin.z() != 0 || !profile.is_flat()) {
    return false;
  }
  const double length = profile.terrain.points.back().x();
  const auto gap = [&](const Position& point) {
    return std::max({0.0, -point.x(), point.x() - length});
  };
  const bool covers_line = gap(std::ranges::min(list.points, {}, gap)) == 0;
  return std::ranges::any_of(list.points, [&](const Position& point) {
    return covers_line ? gap(point) == 0 && point.y() != 0 : std::abs(point.y()) > gap(point);
  });
}

/// Adds the points of the list to the terrain, thinned to what the electrodes can sense.
void add_topography(const Survey& survey, const Polyline& list, Profile& profile) {
  std::vector<Position>& terrain = profile.terrain.points;
  if (supplies_heights(list, profile)) {
    for (auto* points : {&profile.electrodes, &terrain}) {
      std::ranges::for_each(*points,
                            [&](Position& point) { point.y() = list.height_at(point.x()); });
    }
    profile.notes.emplace_back("The electrodes take their heights from the topography list.");
  }
  const double length = terrain.back().x();
  const double spacing = length / static_cast<double>(terrain.size() - 1);
  std::vector<double> mismatches;
  std::vector<Position> kept;
  for (const Position& point : list.points) {
    const auto next = std::ranges::lower_bound(terrain, point.x(), {}, distance_of);
    const double gap = std::min(next == terrain.end() ? infinity : next->x() - point.x(),
                                next == terrain.begin() ? infinity : point.x() - next[-1].x());
    if (point.x() >= 0 && point.x() <= length) {
      mismatches.push_back(std::abs(point.y() - profile.terrain.height_at(point.x())));
    }
    const double resolution = std::max(0.2 * spacing, 0.02 * gap);
    if (gap > resolution && (kept.empty() || point.x() - kept.back().x() > resolution)) {
      kept.push_back(point);
    }
  }
  if (const double mismatch = median(mismatches); mismatch > 0.5 * spacing) {
    refuse(survey,
           fmt::format("the topography list lies about {:.3g} m from the electrodes, so they "
                       "are buried or use another datum",
                       mismatch));
  }
  terrain.insert(terrain.end(), kept.begin(), kept.end());
  std::ranges::sort(terrain, {}, distance_of);
}

}  // namespace

double Polyline::height_at(double distance) const {
  const auto next = std::ranges::upper_bound(points, distance, {}, distance_of);
  if (next == points.begin() || next == points.end()) {
    return (next == points.begin() ? points.front() : points.back()).y();
  }
  const Position& previous = next[-1];
  return std::lerp(previous.y(), next->y(), (distance - previous.x()) / (next->x() - previous.x()));
}

bool Profile::is_flat() const {
  return std::ranges::all_of(
      terrain.points, [&](const Position& point) { return point.y() == terrain.points[0].y(); });
}

Profile profile_of(const Survey& survey) {
  if (survey.buried) {
    refuse(survey, "the electrodes have depths, so they are buried");
  }
  if (std::ranges::none_of(survey.readings, [&](const Reading& reading) {
        return is_measurable(reading.electrodes, survey.electrodes);
      })) {
    throw InputError(survey.file, survey.readings[0].line,
                     "no reading has its electrodes at distinct positions");
  }
  Profile profile;
  std::vector<Position> electrodes = survey.electrodes;
  std::vector<Position> topography = survey.topography;
  if (has_heights_in_y(survey)) {
    for (auto* points : {&electrodes, &topography}) {
      std::ranges::for_each(*points, [](Position& point) { std::swap(point.y(), point.z()); });
    }
    profile.notes.emplace_back("The file has no z, so its y is taken as the height.");
  }
  find_line(electrodes, profile);
  for (const Position& electrode : electrodes) {
    profile.electrodes.push_back(to_section(profile, electrode));
  }
  trace_terrain(survey, electrodes, profile);
  if (!topography.empty()) {
    Polyline list;
    for (const Position& point : topography) {
      list.points.push_back(to_section(profile, point));
    }
    std::ranges::stable_sort(list.points, {}, distance_of);
    add_topography(survey, list, profile);
  }
  profile.notes.emplace_back(profile.is_flat()
                                 ? "Geometry: a profile on flat ground (2.5D)."
                                 : "Geometry: a profile (2.5D); the heights are terrain, which is "
                                   "level beyond its last points.");
  return profile;
}

}  // namespace ohmlens
