#include "ohmlens/meshes/layer_stack.h"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <set>

#include "ohmlens/base/input_error.h"
#include "ohmlens/survey/geometry/geometric_factor.h"

namespace ohmlens {
namespace {

constexpr double growth = 0.15;  // a layer's thickness over its distance from the electrodes

/// From a source to a receiver, at most.
double reach_of(const Reading& reading, const Site& site) {
  double reach = 0;
  for (const auto [source, receiver, sign] : PolePairs(reading.electrodes)) {
    reach = std::max(reach, (site.electrodes[source] - site.electrodes[receiver]).norm());
  }
  return reach;
}

std::set<double> faces_under(const Site& site, const Survey& survey, const MeshOptions& options) {
  constexpr double depth_per_reach = 0.6;
  constexpr double thinnest = 0.1;  // over the shortest reach
  constexpr double max_layers_in_a_hole = 150;
  std::vector<double> reaches;
  for (const Reading& reading : survey.readings) {
    if (is_measurable(reading.electrodes, survey.electrodes)) {
      reaches.push_back(reach_of(reading, site));
    }
  }
  const auto [shortest, longest] = std::ranges::minmax(reaches);
  std::set<double> levels;
  for (const int electrode : site.spread) {
    levels.insert(site.depth_of(site.electrodes[electrode]));
  }
  const double sensed = *levels.rbegin() + depth_per_reach * longest;
  const double depth =
      options.depth > 0 ? std::clamp(options.depth, shortest, 10 * sensed) : sensed;
  const double least = std::max(thinnest * shortest, *levels.rbegin() / max_layers_in_a_hole);
  std::set<double> faces;
  for (double face = 0; face < depth;) {
    faces.insert(face);
    const double distance = std::ranges::min(
        levels | std::views::transform([&](double level) { return std::abs(face - level); }));
    face += options.cell_size * std::max(least, growth * distance);
  }
  return faces;
}

/// The readings with one MN.
struct Segment {
  double half_mn = 0;
  std::map<double, double> logs;  // of the apparent resistivity, by AB/2
};

/// Whether every overlap jumps the same way, by more than noise and the lengths of MN explain. On a
/// curve of slope s in logs, MN adds (s^2 - 5 s) (MN / AB)^2 / 6.
bool is_shifted(const Segment& shorter, const Segment& longer) {
  constexpr double least_jump = 0.06;
  std::vector<double> jumps;
  for (auto point = shorter.logs.begin(); point != shorter.logs.end(); ++point) {
    const auto& [half_ab, value] = *point;
    if (const auto other = longer.logs.find(half_ab); other != longer.logs.end()) {
      const auto before = point == shorter.logs.begin() ? point : std::prev(point);
      const double slope =
          before == point ? 0 : (value - before->second) / std::log(half_ab / before->first);
      const double of_length = slope * (slope - 5) / 6 * std::pow(longer.half_mn / half_ab, 2);
      const double jump = other->second - value;
      // That is only the first term, and the slope is rough.
      jumps.push_back(
          jump - std::clamp(jump, std::min(0.0, 1.5 * of_length), std::max(0.0, 1.5 * of_length)));
    }
  }
  if (jumps.empty()) {
    return false;
  }
  const auto [least, most] = std::ranges::minmax(jumps);
  return std::max(least, -most) > least_jump / 2 && std::abs(least + most) / 2 > least_jump;
}

}  // namespace

Domain layered_domain(const Site& site, const Survey& survey, const MeshOptions& options,
                      const std::vector<double>& cuts) {
  if (options.file) {
    throw InputError("level layers take no Mesh/File; set another Geometry/Type");
  }
  std::set<double> faces = faces_under(site, survey, options);
  faces.insert_range(cuts);
  const double bottom = *faces.insert((1 + 2 * growth) * *faces.rbegin()).first;
  Mesh stack{.corners_per_cell = 4};
  for (const double face : faces) {
    const auto left = static_cast<int>(stack.vertices.size());
    stack.vertices.insert(stack.vertices.end(), {{-bottom / 2, -face, 0}, {bottom / 2, -face, 0}});
    if (left > 0) {
      stack.corners.insert(stack.corners.end(), {left, left + 1, left - 2, left - 1});
    }
  }
  return {stack, stack, stack.n_cells(), first_numbers(stack.n_cells())};
}

Vector interfaces_of(const Mesh& stack) {
  return Vector::NullaryExpr(stack.n_cells() - 1, [&](Index cell) {
    return -stack.vertices[stack.cell(static_cast<int>(cell))[0]].y();
  });
}

Shifts shifts_of(const Survey& survey) {
  Shifts shifts;
  if (!survey.is_sounding() || survey.has(&Reading::polarization)) {
    return shifts;
  }
  std::map<std::pair<double, std::vector<int>>, Segment, std::greater<>> segments;
  for (const Reading& reading : survey.readings) {
    const auto [a, b, m, n] = reading.electrodes;
    const double resistivity = flat_geometric_factor(reading.electrodes, survey.electrodes) *
                               resistance_of(reading, survey.electrodes);
    if (!reading.electrodes.has_remote() && reading.valid && std::isnormal(resistivity)) {
      const auto half = [&](int i, int j) {
        return (survey.electrodes[i] - survey.electrodes[j]).norm() / 2;
      };
      Segment& segment = segments[{half(m, n), {std::min(m, n), std::max(m, n)}}];
      segment.half_mn = half(m, n);
      segment.logs[half(a, b)] = std::log(std::abs(resistivity));
    }
  }
  for (const Segment* longer = nullptr; const auto& [dipole, segment] : segments) {
    if (longer != nullptr && is_shifted(segment, *longer)) {
      shifts.half_lengths.push_back(segment.half_mn);
    }
    shifts.segment_of[dipole.second] = static_cast<int>(shifts.half_lengths.size()) - 1;
    longer = &segment;
  }
  return shifts;
}

}  // namespace ohmlens
