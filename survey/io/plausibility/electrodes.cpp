#include <algorithm>
#include <cmath>
#include <format>
#include <map>
#include <ranges>
#include <set>

#include "ohmlens/base/statistics.h"
#include "ohmlens/survey/geometry/distant_poles.h"
#include "ohmlens/survey/geometry/geometric_factor.h"
#include "ohmlens/survey/io/plausibility/meanings.h"
#include "ohmlens/survey/io/plausibility/plausibility.h"

namespace ohmlens {
namespace {

/// An array moves along its line, so the readings at a real electrode 0 have the shapes of others.
double share_of_usual_shapes(const std::vector<Reading>& readings) {
  const auto shape_of = [](const Reading& reading) {
    std::array shape = reading.electrodes.all();
    for (int& number : shape) {
      number = number < 0 ? max_electrodes : number - reading.electrodes.a;
    }
    return shape;
  };
  std::map<std::array<int, 4>, bool> is_usual;
  for (const bool has_zero : {true, false}) {
    for (const Reading& reading : readings) {
      if (std::ranges::contains(reading.electrodes.all(), 0) == has_zero &&
          (has_zero || is_usual.contains(shape_of(reading)))) {
        is_usual[shape_of(reading)] = !has_zero;
      }
    }
  }
  return static_cast<double>(std::ranges::count(is_usual | std::views::values, true)) /
         static_cast<double>(is_usual.size());
}

using Role = int Quadrupole::*;

/// The electrode that has this role in all readings while its partner moves, if there is one.
std::optional<int> fixed_pole(const Survey& survey, Role role, Role partner) {
  constexpr std::size_t least_places = 3;
  const int pole = survey.readings[0].electrodes.*role;
  std::set<int> places;
  for (const Reading& reading : survey.readings) {
    if (reading.electrodes.*role != pole) {
      return std::nullopt;
    }
    places.insert(reading.electrodes.*partner);
  }
  return pole != remote && places.size() >= least_places ? std::optional(pole) : std::nullopt;
}

/// Under the right positions, arrays of one shape give much the same apparent resistivity.
double doubt_of_positions(const Survey& survey) {
  constexpr double n_independent = 10;  // readings, since neighbours see the same ground
  constexpr double noise = 0.02;
  constexpr double of_coincidence = 20;
  std::map<std::array<float, 2>, std::vector<double>> by_shape;
  bool has_coincidence = false;
  for (const Reading& reading : survey.readings) {
    const auto [a, b, m, n] = reading.electrodes;
    const auto from_a = [&](int i) {
      return static_cast<float>(
          a == remote || i == remote ? 0 : (survey.electrodes[i] - survey.electrodes[a]).norm());
    };
    const double factor = flat_geometric_factor(reading.electrodes, survey.electrodes);
    has_coincidence |= std::isnan(factor);
    if (const double value = factor * resistance_of(reading, survey.electrodes);
        std::isnormal(value)) {
      const bool is_n_fixed = n == survey.readings[0].electrodes.n;
      by_shape[{from_a(m), from_a(is_n_fixed ? remote : n)}].push_back(std::log(std::abs(value)));
    }
  }
  double sum = 0;
  for (const std::vector<double>& logs : by_shape | std::views::values) {
    const double middle = median(logs);
    for (const double value : logs) {
      sum += std::abs(value - middle);
    }
  }
  return n_independent * std::log(noise + sum / static_cast<double>(survey.readings.size())) +
         (has_coincidence ? of_coincidence : 0);
}

void remove_if_unused(Survey& survey, int electrode) {
  if (electrode < std::ssize(survey.electrodes) && std::ranges::none_of(
                                                       survey.readings,
                                                       [&](const Reading& reading) {
                                                         return std::ranges::contains(
                                                             reading.electrodes.all(), electrode);
                                                       })) {
    std::vector new_index = first_numbers(survey.electrodes.size());
    std::ranges::for_each(new_index, [&](int& index) { index -= index > electrode ? 1 : 0; });
    survey.renumber(new_index);
    survey.electrodes.erase(survey.electrodes.begin() + electrode);
  }
}

/// SimPEG gives a pole twice. Elsewhere, a few such rows are slips.
void settle_doubled_poles(Survey& survey) {
  constexpr std::size_t rarity = 10;
  const bool is_simpeg = std::ranges::any_of(survey.columns, [](const ColumnUse& column) {
    return column.name == "uncert" || column.name == "lineid";
  });
  for (const auto& [role, partner] :
       {std::pair(&Quadrupole::b, &Quadrupole::a), {&Quadrupole::n, &Quadrupole::m}}) {
    const auto is_doubled = [&](const Reading& reading) {
      return reading.electrodes.*role == reading.electrodes.*partner;
    };
    const std::size_t count = std::ranges::count_if(survey.readings, is_doubled);
    if (count > 0 && !fixed_pole(survey, role, partner) &&
        (is_simpeg || rarity * count >= survey.readings.size())) {
      for (Reading& reading : survey.readings) {
        reading.electrodes.*role = is_doubled(reading) ? remote : reading.electrodes.*role;
      }
      survey.notes.push_back(std::format("In {} readings {}, which is taken as a remote pole.",
                                         count,
                                         role == &Quadrupole::b ? "B is at A" : "N is at M"));
    }
  }
}

}  // namespace

bool counts_from_zero(Survey& survey, std::optional<int> last, const ReadOptions& options) {
  if (options.first_electrode) {
    return *options.first_electrode == ReadOptions::FirstElectrode::zero;
  }
  const std::vector<Reading>& readings = survey.readings;
  const auto n_with = [&](int number) {
    return std::ranges::count_if(readings, [&](const Reading& reading) {
      return std::ranges::contains(reading.electrodes.all(), number);
    });
  };
  const Index n_with_zero = n_with(0);
  if (n_with_zero == 0 || (last && n_with(*last) > 0)) {
    return false;
  }
  // A real pole is B or N, serves many readings, and has one number.
  const bool leads_a_pair = std::ranges::any_of(readings, [](const Reading& reading) {
    return reading.electrodes.a == 0 || reading.electrodes.m == 0;
  });
  const double doubt_of_pole = 12 * share_of_usual_shapes(readings) +
                               (leads_a_pair && 2 * n_with_zero < std::ssize(readings) ? 6 : 0) +
                               (n_with(-1) > 0 ? 12 : 0);
  constexpr double against_the_format = 5;
  bool is_from_zero = false;
  choose_meaning(survey, "the electrode number 0",
                 {{"a remote pole", "Data/First electrode = 1", doubt_of_pole},
                  {"the first electrode", "Data/First electrode = 0", against_the_format,
                   [&] { is_from_zero = true; }}});
  return is_from_zero;
}

void settle_poles(Survey& survey, const ReadOptions& options) {
  if (!survey.has_positions() || (survey.numbers_electrodes && !options.are_poles_remote)) {
    return;
  }
  if (survey.format == "table") {
    settle_doubled_poles(survey);
  }
  Survey with_remote{.electrodes = survey.electrodes};
  std::set<int, std::greater<>> poles;
  for (const auto& [role, partner] :
       {std::pair(&Quadrupole::b, &Quadrupole::a), {&Quadrupole::n, &Quadrupole::m}}) {
    const std::optional<int> pole = fixed_pole(survey, role, partner);
    if (pole && options.are_poles_remote.value_or(std::ranges::all_of(
                    survey.electrodes[*pole], [](double x) { return x == 0 || x == -1; }))) {
      if (poles.empty()) {
        with_remote.readings = survey.readings;
      }
      poles.insert(*pole);
      std::ranges::for_each(with_remote.readings,
                            [&](Reading& reading) { reading.electrodes.*role = remote; });
    }
  }
  if (poles.empty()) {
    return;
  }
  const auto adopt = [&] {
    survey.readings = with_remote.readings;
    for (const int pole : poles) {
      if (!survey.numbers_electrodes) {
        remove_if_unused(survey, pole);
      }
    }
  };
  if (options.are_poles_remote) {
    adopt();
    return;
  }
  // A real pole stands well away from the line.
  constexpr double least_distance = 5;  // in spacings
  const Position place = survey.electrodes[*poles.begin()];
  const std::vector<int> line = electrodes_in_use(with_remote);
  const double reach = least_distance * typical_step(line, survey.electrodes);
  const bool is_near = std::ranges::any_of(
      line, [&](int i) { return (survey.electrodes[i] - place).norm() < reach; });
  choose_meaning(survey, std::format("the pole at x = {:g} in every reading", place.x()),
                 {{"a real position", "Data/Fixed poles = real", doubt_of_positions(survey)},
                  {"a placeholder for a remote one", "Data/Fixed poles = remote",
                   doubt_of_positions(with_remote) + (is_near ? -1 : 3), adopt}});
}

}  // namespace ohmlens
