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
  constexpr double least_jump = 0.08;  // in log; noise and the length of MN explain less
  using Dipole = std::vector<int>;
  // By the length of MN: the log apparent resistivity with each pair of current electrodes.
  std::map<std::pair<double, Dipole>, std::map<std::pair<int, int>, double>, std::greater<>>
      segments;
  for (const Reading& reading : survey.readings) {
    const auto [a, b, m, n] = reading.electrodes;
    const double resistivity = flat_geometric_factor(reading.electrodes, survey.electrodes) *
                               resistance_of(reading, survey.electrodes);
    if (!reading.electrodes.has_remote() && reading.valid && std::isnormal(resistivity)) {
      const double length = (survey.electrodes[m] - survey.electrodes[n]).norm();
      segments[{length, {std::min(m, n), std::max(m, n)}}][std::minmax(a, b)] =
          std::log(std::abs(resistivity));
    }
  }
  Shifts shifts;
  if (!survey.is_sounding() || survey.has(&Reading::polarization) || segments.empty()) {
    return shifts;
  }
  shifts.segment_of[segments.begin()->first.second] = -1;
  for (const auto& [longer, shorter] : segments | std::views::pairwise) {
    std::vector<double> jumps;
    for (const auto& [sources, value] : shorter.second) {
      if (const auto other = longer.second.find(sources); other != longer.second.end()) {
        jumps.push_back(value - other->second);
      }
    }
    const double jump =
        std::ranges::fold_left(jumps, 0.0, std::plus()) / static_cast<double>(jumps.size());
    if (std::abs(jump) > least_jump) {
      shifts.half_lengths.push_back(shorter.first.first / 2);
    }
    shifts.segment_of[shorter.first.second] = static_cast<int>(shifts.half_lengths.size()) - 1;
  }
  return shifts;
}

}  // namespace ohmlens
