#include "ohmlens/survey/geometry/distant_poles.h"

#include <algorithm>
#include <cmath>
#include <format>

#include "ohmlens/base/statistics.h"
#include "ohmlens/survey/geometry/geometric_factor.h"

namespace ohmlens {
namespace {

/// Of take_distant_poles. Less than for a site's distant poles, since a pole beside a line stands
/// out even when it is near.
constexpr double side_pole_factor = 1.5;

double distance_beside(const Position& point, const Position& origin, const Position& direction) {
  const Position shift = point - origin;
  return std::abs(shift.x() * direction.y() - shift.y() * direction.x());
}

/// Returns by what fraction that changes the resistance of each of its readings.
std::vector<double> make_remote(int pole, std::vector<Reading>& readings,
                                const std::vector<Position>& places) {
  std::vector<double> changes;
  for (Reading& reading : readings) {
    const double resistance = resistance_of(reading, places);
    const double factor = flat_geometric_factor(reading.electrodes, places);
    auto& [a, b, m, n] = reading.electrodes;
    for (int* electrode : {&a, &b, &m, &n}) {
      if (*electrode == pole) {
        *electrode = remote;
        const double gain = factor / flat_geometric_factor(reading.electrodes, places);
        reading.resistance = gain * resistance;
        reading.absolute_error *= std::abs(gain);
        reading.current /= gain;  // the voltage stays
        reading.apparent_resistivity = reading.geometric_factor = missing;
        changes.push_back(std::isfinite(gain) ? std::abs(gain - 1) : 0);
      }
    }
  }
  return changes;
}

}  // namespace

std::vector<int> take_distant_poles(std::vector<int>& electrodes,
                                    const std::vector<Position>& places, double factor) {
  // Fewer have no bulk that a pole could stand out from.
  constexpr std::size_t least_electrodes = 6;
  if (electrodes.size() < least_electrodes) {
    return {};
  }
  Position middle;
  for (int axis = 0; axis < 3; ++axis) {
    std::vector<double> values(electrodes.size());
    std::ranges::transform(electrodes, values.begin(), [&](int i) { return places[i][axis]; });
    middle[axis] = median(values);
  }
  const auto distance = [&](int i) { return (places[i] - middle).norm(); };
  std::ranges::sort(electrodes, {}, distance);
  const double radius = distance(electrodes[electrodes.size() - 3]);
  std::vector<int> distant;
  for (; radius > 0 && distance(electrodes.back()) > factor * radius; electrodes.pop_back()) {
    distant.push_back(electrodes.back());
  }
  std::ranges::sort(electrodes);
  return distant;
}

std::vector<int> take_poles(std::vector<int>& electrodes, const Survey& survey, double factor) {
  constexpr std::size_t least_electrodes = 12;  // with fewer, any of them serves many readings
  constexpr double most = 0.8;
  std::vector<int> poles = take_distant_poles(electrodes, survey.electrodes, factor);
  std::vector<double> uses(survey.electrodes.size() + 1);
  for (const Reading& reading : survey.readings) {
    for (const int electrode : reading.electrodes.all()) {
      ++uses[electrode + 1];
    }
  }
  const auto is_fixed = [&](int i) { return uses[i + 1] > most * survey.readings.size(); };
  if (electrodes.size() >= least_electrodes) {
    std::ranges::copy_if(electrodes, std::back_inserter(poles), is_fixed);
    std::erase_if(electrodes, is_fixed);
  }
  return poles;
}

std::vector<int> spread_of(const Survey& survey) {
  std::vector<int> electrodes = electrodes_in_use(survey);
  if (electrodes.empty()) {
    electrodes = first_numbers(survey.electrodes.size());
  }
  take_distant_poles(electrodes, survey.electrodes, side_pole_factor);
  return electrodes;
}

double typical_step(const std::vector<int>& electrodes, const std::vector<Position>& places) {
  std::vector<double> steps;
  for (std::size_t i = 1; i < electrodes.size(); ++i) {
    steps.push_back((places[electrodes[i]] - places[electrodes[i - 1]]).norm());
  }
  return steps.empty() ? 0 : median(steps);
}

std::pair<Position, Position> chord_of(const std::vector<int>& electrodes,
                                       const std::vector<Position>& places) {
  const auto farthest_from = [&](const Position& from) {
    return places[std::ranges::max(electrodes, {},
                                   [&](int i) { return (places[i] - from).head<2>().norm(); })];
  };
  Position first = farthest_from(places[electrodes[0]]);
  Position last = farthest_from(first);
  if (std::pair(last.x(), last.y()) < std::pair(first.x(), first.y())) {
    std::swap(first, last);
  }
  return {first, Position(last.x() - first.x(), last.y() - first.y(), 0)};
}

std::optional<Position> direction_of_line(const std::vector<int>& electrodes,
                                          const std::vector<Position>& places) {
  if (electrodes.empty()) {
    return std::nullopt;
  }
  const std::pair<Position, Position> ends = chord_of(electrodes, places);
  const Position& first = ends.first;
  const Position& chord = ends.second;
  const Position direction = chord.isZero(0) ? Position::UnitX() : chord.normalized();
  constexpr double max_offset = 0.03;  // from the chord, over its length
  const auto is_on_line = [&](int i) {
    return distance_beside(places[i], first, direction) <= max_offset * chord.norm();
  };
  return std::ranges::all_of(electrodes, is_on_line) ? std::optional(direction) : std::nullopt;
}

void idealize_side_poles(Survey& survey, bool must_be_a_profile) {
  constexpr double max_sine = 0.1;     // a pole within 6 degrees of the line's direction lies on it
  constexpr double max_change = 0.05;  // of the resistances, in the median; about their errors
  std::vector<int> line = electrodes_in_use(survey);
  std::vector<int> poles = take_poles(line, survey, side_pole_factor);
  const std::optional<Position> direction = direction_of_line(line, survey.electrodes);
  if (!direction || survey.has_buried_electrodes()) {
    return;
  }
  std::erase_if(poles, [&](int pole) {
    const Position& middle = survey.electrodes[line[line.size() / 2]];
    const Position& place = survey.electrodes[pole];
    std::vector<int> with_it = line;
    with_it.push_back(pole);
    return distance_beside(place, middle, *direction) <= max_sine * (place - middle).norm() ||
           ((place - middle).norm() < chord_of(line, survey.electrodes).second.norm() / 2 &&
            direction_of_line(with_it, survey.electrodes));
  });
  if (poles.empty()) {
    return;
  }
  std::vector<Reading> readings = survey.readings;
  std::vector<std::string> notes;
  bool matters = false;
  for (const int pole : poles) {
    const std::vector<double> changes = make_remote(pole, readings, survey.electrodes);
    matters = matters || median(changes) > max_change;
    notes.push_back(std::format(
        "Electrode {} is a pole beside the line. It is taken as remote, and its {} readings keep "
        "their apparent resistivities, which changes their resistances by up to {:.2g}%.",
        pole + 1, changes.size(), 100 * quantile(changes, 1)));
  }
  if (matters && !must_be_a_profile) {
    survey.warnings.emplace_back(
        "A pole beside the line is too near to count as remote, so the ground is modelled in 3D, "
        "where one line shows a layer as a tube. "
        "Geometry/Type = profile would take it as remote.");
    survey.doubts.push_back(survey.warnings.back());
    return;
  }
  survey.readings = std::move(readings);
  (matters ? survey.warnings : survey.notes).append_range(notes);
  if (matters) {
    survey.doubts.append_range(notes);
  }
}

}  // namespace ohmlens
