#include "ohmlens/survey/quality/observations.h"

#include <algorithm>
#include <cmath>
#include <format>

#include "ohmlens/base/input_error.h"
#include "ohmlens/base/statistics.h"
#include "ohmlens/survey/geometry/distant_poles.h"
#include "ohmlens/survey/geometry/geometric_factor.h"
#include "ohmlens/survey/quality/errors.h"

namespace ohmlens {
namespace {

/// Instruments and scripts write 9999 and the like for no value.
bool is_a_value(const Reading& reading, double resistance) {
  constexpr double least_placeholder = 9000;  // 999 may be a real value
  // In ohms. No instrument measures beyond these, and squared weights stay finite within them.
  constexpr double least_resistance = 1e-15;
  constexpr double largest_resistance = 1e15;
  const auto is_placeholder = [](double value) {
    return std::abs(value) > least_placeholder && is_run_of_nines(value);
  };
  return std::abs(resistance) > least_resistance && std::abs(resistance) < largest_resistance &&
         !is_placeholder(reading.resistance) &&
         (std::isnormal(reading.resistance) || !is_placeholder(reading.apparent_resistivity));
}

void refuse_conflicting_units(const Survey& survey, const Vector& factors) {
  std::vector<double> ratios;
  for (Index i = 0; i < factors.size(); ++i) {
    const Reading& reading = survey.readings[i];
    if (const double ratio = std::abs(std::isnan(reading.resistance)
                                          ? 1 / reading.geometric_factor
                                          : reading.resistance / reading.apparent_resistivity);
        std::isnormal(ratio) && std::isfinite(factors[i])) {
      const double flat = std::abs(flat_geometric_factor(reading.electrodes, survey.electrodes));
      const auto [low, high] = std::minmax({ratio * flat, ratio * std::abs(factors[i])});
      ratios.push_back(std::clamp(1.0, low, high));  // the file may rest on either factor
    }
  }
  // A wrong unit or a nominal electrode spacing gives more than this.
  constexpr double max_ratio = 1.9;
  if (const double ratio = median(ratios); ratio > max_ratio || ratio < 1 / max_ratio) {
    throw InputError(
        survey.file, survey.readings[0].line,
        std::format(
            "resistances and positions give {:.3g} times the stored apparent "
            "resistivities; state the units, as in \"u/mV\" or \"x/cm\", or "
            "rename the column that is wrong; if the electrodes are buried, set Geometry/Surface",
            ratio));
  }
}

/// The largest voltage is a limit if it is a round number that different currents reach, or that
/// stands far above the rest.
void mark_overflows(Observations& data, const Survey& survey) {
  constexpr double least_limit = 1;          // V; no instrument's range ends lower
  constexpr double roundness = 2e-4;         // relative distance from a number of two digits
  constexpr double same_voltage = 1e-4;      // relative; the rounding of resistance times current
  constexpr double same_current = 0.01;      // relative; repeats of one reading differ by less
  constexpr std::size_t least_at_limit = 3;  // readings; two may agree by chance
  // Without such company, a limit is about 10 V or more, and many times the next voltage.
  constexpr double least_lone_limit = 9.9;
  constexpr double least_lead = 5;
  const auto voltage = [&](Index i) {
    return data.used(i) ? std::abs(data.values[i] * survey.readings[i].current) : missing;
  };
  double highest = 0;
  for (Index i = 0; i < data.values.size(); ++i) {
    highest = std::fmax(highest, voltage(i));
  }
  const double digits = highest / std::pow(10, std::floor(std::log10(highest)) - 1);
  if (!(highest >= least_limit && std::abs(digits - std::round(digits)) < roundness * digits)) {
    return;
  }
  std::vector<Index> at_limit;
  double next = 0;
  bool currents_differ = false;
  for (Index i = 0; i < data.values.size(); ++i) {
    if (voltage(i) > (1 - same_voltage) * highest) {
      at_limit.push_back(i);
      const double ratio = std::abs(data.values[i] / data.values[at_limit[0]]);
      currents_differ = currents_differ || ratio > 1 + same_current || ratio < 1 - same_current;
    } else {
      next = std::fmax(next, voltage(i));
    }
  }
  if (next > 0 && ((currents_differ && at_limit.size() >= least_at_limit) ||
                   (highest > least_lone_limit && highest > least_lead * next))) {
    std::ranges::for_each(at_limit, [&](Index i) { data.flaws[i] = Flaw::overflow; });
  }
}

/// Some programs store magnitudes, or flip a whole array. The factor then gives the sign.
void restore_signs(Observations& data, const Survey& survey, const Vector& factors) {
  constexpr double majority = 0.8;  // of opposite signs, which neither noise nor the ground gives
  constexpr Index rarity = 50;      // a kind is rare with under 2% of an even share of the readings
  struct Votes {
    Index n_readings = 0;
    Index n_opposite = 0;
    bool is_reversed() const { return n_opposite > majority * n_readings; }
  };
  std::vector<Votes> votes(2 * std::max<std::size_t>(1, survey.parts.size()));
  const auto votes_of = [&](Index i) -> Votes& {
    return votes[2 * survey.readings[i].part + (factors[i] < 0 ? 1 : 0)];
  };
  // A few odd readings are likelier to have a misplaced electrode than to show a convention.
  const auto is_rare = [&](const Votes& kind) {
    return rarity * kind.n_readings < factors.size() / std::ssize(votes);
  };
  for (Index i = 0; i < factors.size(); ++i) {
    if (data.used(i) && std::isfinite(factors[i])) {
      ++votes_of(i).n_readings;
      votes_of(i).n_opposite += static_cast<Index>(data.values[i] * factors[i] < 0);
    }
  }
  for (Index i = 0; i < factors.size(); ++i) {
    if (!std::isfinite(factors[i]) || !votes_of(i).is_reversed()) {
      continue;
    }
    if (!is_rare(votes_of(i))) {
      data.values[i] = -data.values[i];
    } else if (data.used(i) && data.values[i] * factors[i] < 0) {
      data.flaws[i] = Flaw::wrong_sign;
    }
  }
  for (std::size_t kind = 0; kind < votes.size(); ++kind) {
    if (votes[kind].is_reversed() && !is_rare(votes[kind])) {
      data.notes.push_back(std::format(
          "{} of the {} readings{} with a {} geometric factor had the other sign, so all of these "
          "were reversed.",
          votes[kind].n_opposite, votes[kind].n_readings,
          survey.parts.empty() ? "" : " of " + survey.parts[kind / 2],
          kind % 2 == 0 ? "positive" : "negative"));
    }
  }
}

/// Whether only extreme contrasts could turn the reading's apparent resistivity negative.
bool has_firm_sign(const Quadrupole& electrodes, const Survey& survey, double factor) {
  std::vector<int> places;
  for (const int electrode : electrodes.all()) {
    if (electrode != remote) {
      places.push_back(electrode);
    }
  }
  if (std::ranges::any_of(places, [&](int i) { return survey.is_buried(i); }) ||
      !direction_of_line(places, survey.electrodes)) {
    return false;
  }
  // How much the terrain weakens the voltage.
  constexpr double max_weakening = 3;  // beyond it, little is left of the voltage to fix its sign
  const double weakening = factor / flat_geometric_factor(electrodes, survey.electrodes);
  return weakening > 0 && weakening < max_weakening &&
         !is_interleaved(electrodes, survey.electrodes);
}

void apply_filters(Observations& data, const Survey& survey, const Vector& factors,
                   const Screening& screening) {
  std::vector<char> is_excluded(survey.electrodes.size() + 1);
  for (const int electrode : screening.excluded_among(std::ssize(survey.electrodes))) {
    is_excluded.at(electrode + 1) = 1;
  }
  std::set<std::array<int, 4>> absent = screening.excluded_readings;
  std::ranges::for_each(survey.readings,
                        [&](const Reading& reading) { absent.erase(reading.electrodes.all()); });
  if (!absent.empty()) {
    data.notes.push_back(
        std::format("{} of the {} readings of Data/Exclude file are not in this survey.",
                    absent.size(), screening.excluded_readings.size()));
  }
  for (Index i = 0; i < factors.size(); ++i) {
    const Reading& reading = survey.readings[i];
    const double size = std::abs(data.values[i]);
    if (!data.used(i)) {
      continue;
    }
    if (std::ranges::any_of(reading.electrodes.all(),
                            [&](int e) { return is_excluded[e + 1] != 0; })) {
      data.flaws[i] = Flaw::excluded_electrode;
    } else if (screening.excluded_readings.contains(reading.electrodes.all())) {
      data.flaws[i] = Flaw::excluded_reading;
    } else if (screening.max_factor &&
               std::abs(std::isinf(factors[i])
                            ? flat_geometric_factor(reading.electrodes, survey.electrodes)
                            : factors[i]) > *screening.max_factor) {
      data.flaws[i] = Flaw::large_factor;
    } else if (screening.max_error && std::fmax(stated_error(reading, size) / size,
                                                reading.scatter) > *screening.max_error) {
      data.flaws[i] = Flaw::large_error;
    } else if (data.values[i] * factors[i] < 0 &&
               has_firm_sign(reading.electrodes, survey, factors[i])) {
      data.flaws[i] = Flaw::wrong_sign;
    }
  }
}

/// Of two readings that disagree, both go, since either may be the bad one. Of more, those go that
/// are far from their median.
void compare_repeats(Observations& data, const Repeats& repeats, std::optional<double> max_error) {
  constexpr double max_deviations = 3.5;  // from the middle: five of their difference
  constexpr double tolerated = 0.025;     // whatever the errors
  std::vector<int> rows;
  std::vector<double> values;
  std::vector<double> errors;
  for (int group = 0; group < repeats.size(); ++group) {
    if (repeats[group].size() < 2) {
      continue;
    }
    rows.clear();
    values.clear();
    errors.clear();
    for (const int row : repeats[group]) {
      if (data.used(row)) {
        rows.push_back(row);
        values.push_back(repeats.sign(row) * data.values[row]);
        errors.push_back(data.errors[row]);
      }
    }
    if (rows.size() < 2) {
      continue;
    }
    const auto middle_of = [](std::vector<double>& list) {
      std::ranges::sort(list);
      return (list[list.size() / 2] + list[(list.size() - 1) / 2]) / 2;
    };
    const double middle = middle_of(values);
    const double limit = std::max(max_deviations * middle_of(errors), tolerated * std::abs(middle));
    for (const int row : rows) {
      const double departure = std::abs(repeats.sign(row) * data.values[row] - middle);
      if (max_error && (rows.size() == 2 ? 2 : 1) * departure > *max_error * std::abs(middle)) {
        data.flaws[row] = Flaw::large_error;
      } else if (departure > limit) {
        data.flaws[row] = Flaw::contradicted;
      }
    }
  }
}

}  // namespace

Index Observations::n_used() const { return std::ranges::count(flaws, Flaw::none); }

double Observations::chi2(const Vector& predicted) const {
  require_length(predicted.size(), values.size(), "the prediction", "reading");
  double sum = 0;
  for (Index i = 0; i < values.size(); ++i) {
    sum += used(i) ? std::pow((predicted[i] - values[i]) / errors[i], 2) : 0;
  }
  return sum / static_cast<double>(n_used());
}

Observations observations_of(const Survey& survey, const Vector& factors,
                             const Screening& screening) {
  const Index count = std::ssize(survey.readings);
  Observations data{Vector(count), Vector(count)};
  for (Index i = 0; i < count; ++i) {
    const Reading& reading = survey.readings[i];
    data.values[i] = resistance_of(reading, survey.electrodes);
    data.flaws.push_back(std::isnan(factors[i])                 ? Flaw::not_measurable
                         : !reading.valid                       ? Flaw::marked_invalid
                         : !is_a_value(reading, data.values[i]) ? Flaw::no_value
                                                                : Flaw::none);
  }
  refuse_conflicting_units(survey, factors);
  mark_overflows(data, survey);
  restore_signs(data, survey, factors);
  apply_filters(data, survey, factors, screening);
  const Repeats repeats(survey.readings);
  assign_errors(data, survey, repeats, screening);
  compare_repeats(data, repeats, screening.max_error);
  return data;
}

}  // namespace ohmlens
