#include "ohmlens/survey/survey.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <ranges>

#include "ohmlens/base/input_error.h"

namespace ohmlens {

bool Survey::has(double Reading::* quantity) const {
  return std::ranges::any_of(
      readings, [&](const Reading& reading) { return std::isnormal(reading.*quantity); });
}

bool Survey::has_buried_electrodes() const { return std::ranges::contains(buried, true); }

void Survey::renumber(const std::vector<int>& new_index) {
  for (Reading& reading : readings) {
    auto& [a, b, m, n] = reading.electrodes;
    for (int* electrode : {&a, &b, &m, &n}) {
      *electrode = *electrode == remote ? remote : new_index[*electrode];
    }
  }
}

bool is_measurable(const Quadrupole& electrodes, const std::vector<Position>& positions) {
  const auto all = electrodes.all();
  for (int i = 0; i < 4; ++i) {
    for (int j = 0; j < i; ++j) {
      if (all[i] != remote && all[j] != remote && positions[all[i]] == positions[all[j]]) {
        return false;
      }
    }
  }
  return electrodes.a != electrodes.b && electrodes.m != electrodes.n;
}

std::vector<int> electrodes_in_use(const Survey& survey) {
  std::vector<char> is_used(survey.electrodes.size() + 1);  // the remote pole comes first
  for (const Reading& reading : survey.readings) {
    const auto all = reading.electrodes.all();
    if (!std::ranges::all_of(all, [&](int electrode) { return is_used[electrode + 1] != 0; }) &&
        is_measurable(reading.electrodes, survey.electrodes)) {
      std::ranges::for_each(all, [&](int electrode) { is_used[electrode + 1] = 1; });
    }
  }
  std::vector<int> in_use;
  for (int electrode = 0; electrode < std::ssize(survey.electrodes); ++electrode) {
    if (is_used[electrode + 1] != 0) {
      in_use.push_back(electrode);
    }
  }
  return in_use;
}

bool is_run_of_nines(double value) {
  constexpr double largest = 1e15;         // beyond it a double cannot hold the last nine
  constexpr double rounding = 1e-6;        // of the decimal in 9999.9
  constexpr double two_decimals = 0.0101;  // the gap of 9999.99, with room for its rounding
  const double size = std::abs(value);
  if (!(size >= 999 && size < largest)) {
    return false;
  }
  const double power = std::pow(10, std::round(std::log10(size)));
  const double gap = power - size;
  return gap == 1 || std::abs(gap - 0.1) < rounding || (gap > 0 && gap < two_decimals);
}

void require_consistent(const Survey& survey) {
  if (survey.readings.empty()) {
    throw InputError(survey.file, "the survey has no readings");
  }
  const Index count = std::ssize(survey.electrodes);
  for (const auto& [name, length] : {std::pair("labels", std::ssize(survey.labels)),
                                     std::pair("buried", std::ssize(survey.buried))}) {
    require_length(length, length > 0 ? count : 0, name, "electrode");
  }
  for (const auto& [name, points] :
       {std::pair("electrodes", &survey.electrodes), {"topography", &survey.topography}}) {
    if (const auto bad = std::ranges::find_if_not(*points, &Position::allFinite);
        bad != points->end()) {
      throw InputError(survey.file,
                       std::format("{}[{}] is not a finite position", name, bad - points->begin()));
    }
  }
  for (const auto& [i, reading] : std::views::enumerate(survey.readings)) {
    for (const int electrode : reading.electrodes.all()) {
      if (electrode < remote || electrode >= count) {
        throw InputError(survey.file, std::format("readings[{}] names electrode {}, but the {} "
                                                  "electrodes count from 0, and a remote one is -1",
                                                  i, electrode, count));
      }
    }
    if (reading.part < 0 || reading.part >= std::max<Index>(1, std::ssize(survey.parts))) {
      throw InputError(
          survey.file,
          std::format("readings[{}] is of part {}, which the survey lacks", i, reading.part));
    }
  }
}

void require_positions(const Survey& survey) {
  if (!survey.has_positions()) {
    throw InputError(survey.file,
                     "the file numbers its electrodes but has no positions; give a table of x, y "
                     "and z with --electrodes, or for a straight line set Data/Spacing");
  }
}

}  // namespace ohmlens
