#include "ohmlens/survey/io/merge.h"

#include <algorithm>
#include <cmath>
#include <format>

#include "ohmlens/base/input_error.h"
#include "ohmlens/survey/geometry/distant_poles.h"
#include "ohmlens/survey/geometry/geometric_factor.h"
#include "ohmlens/survey/geometry/neighbours.h"
#include "ohmlens/survey/io/cable_direction.h"
#include "ohmlens/survey/io/formats/electrode_registry.h"
#include "ohmlens/survey/quality/repeats.h"
#include "ohmlens/survey/spectra.h"

namespace ohmlens {
namespace {

constexpr std::size_t max_parts = 10'000;  // Reading::part is a short

bool has_heights(const Survey& survey) {
  return std::ranges::any_of(survey.electrodes, [](const Position& p) { return p.z() != 0; });
}

void refuse_unlike_parts(const std::vector<Survey>& parts) {
  std::size_t n_readings = 0;
  for (const Survey& part : parts) {
    if (part.has_positions() != parts[0].has_positions()) {
      throw InputError(part.file, std::format("only one of this file and {} has positions; convert "
                                              "the other with its --electrodes first",
                                              parts[0].file));
    }
    if (has_heights(part) != has_heights(parts[0]) && !part.has_buried_electrodes() &&
        !parts[0].has_buried_electrodes() && direction_of_line(spread_of(part), part.electrodes) &&
        std::ranges::all_of(has_heights(part) ? part.electrodes : parts[0].electrodes,
                            [](const Position& p) { return p.z() > 0; })) {
      throw InputError(part.file, std::format("only one of this file and {} has heights; convert "
                                              "the other with its --topography first",
                                              parts[0].file));
    }
    n_readings += part.readings.size();
    if (n_readings > max_readings || parts.size() > max_parts) {
      throw InputError(
          part.file,
          std::format("the files pass the limit of {} readings or 10,000 files", max_readings));
    }
  }
}

/// Moves each electrode of a later time step to the reference's nearest, if that is within a
/// quarter of the spacing there. Returns the longest move.
double snap_to_reference(Survey& step, const std::vector<Position>& reference) {
  constexpr double max_move = 0.25;    // in spacings; a neighbour is then three times as far
  constexpr double same_place = 1e-9;  // m
  const Neighbours neighbours(reference);
  double longest = 0;
  for (std::size_t i = 0; i < step.electrodes.size() && !reference.empty(); ++i) {
    Position& place = step.electrodes[i];
    if (i < reference.size() && place == reference[i]) {
      continue;
    }
    const Position& nearest = reference[neighbours.nearest(place).value_or(0)];
    const std::optional<int> next = neighbours.nearest(nearest, same_place);
    if (const double move = (nearest - place).norm();
        next && move < max_move * (reference[*next] - nearest).norm()) {
      longest = std::max(longest, move);
      place = nearest;
    }
  }
  return longest;
}

/// Renumbers the readings of all parts to the electrodes of `whole`, and moves them there.
void unite(std::vector<Survey>& parts, Survey& whole) {
  constexpr double same_place = 0.02;       // in spacings; files may round one position differently
  constexpr double least_tolerance = 1e-6;  // m; for a survey without a spacing
  const Survey& first = parts[0];
  const bool are_alike = std::ranges::all_of(
      parts, [&](const Survey& part) { return part.electrodes == first.electrodes; });
  ElectrodeRegistry registry(
      std::max(least_tolerance, same_place * typical_step(spread_of(first), first.electrodes)));
  std::vector<Position> buried;
  for (std::size_t index = 0; index < parts.size(); ++index) {
    Survey& part = parts[index];
    const TextTable source(part.file, "");
    std::vector<int> numbers(part.electrodes.size());
    for (std::size_t i = 0; i < numbers.size() && !are_alike; ++i) {
      numbers[i] = part.has_positions() ? registry.at(part.electrodes[i], source)
                                        : registry.labelled(part.labels[i], source);
      if (!part.buried.empty() && part.buried[i] && numbers[i] != remote) {
        buried.push_back(registry.positions()[numbers[i]]);
      }
    }
    if (!are_alike) {
      part.renumber(numbers);
    }
    for (Reading& reading : part.readings) {
      reading.part = static_cast<short>(index);
      whole.readings.push_back(reading);
    }
  }
  if (are_alike) {
    whole.electrodes = first.electrodes;
    whole.labels = first.labels;
    whole.buried = first.buried;
    whole.numbers_electrodes = first.numbers_electrodes;
    return;
  }
  registry.hand_over(whole);
  const auto key = [](const Position& p) { return std::array{p.x(), p.y(), p.z()}; };
  std::ranges::sort(buried, {}, key);
  for (std::size_t i = 0; i < whole.electrodes.size() && !buried.empty(); ++i) {
    whole.buried.push_back(std::ranges::binary_search(buried, key(whole.electrodes[i]), {}, key));
  }
}

/// Moves the IP values of the parts that have nothing else to the readings that match.
void attach_polarization(Survey& whole, const std::vector<bool>& is_ip_only) {
  const Repeats repeats(whole.readings);
  const bool are_potentials = whole.has_secondary_potentials();
  for (int group = 0; group < repeats.size(); ++group) {
    const auto members = repeats[group];
    const auto source =
        std::ranges::find_if(members, [&](int i) { return is_ip_only[whole.readings[i].part]; });
    for (std::size_t i = 0; source != members.end() && i < members.size(); ++i) {
      Reading& reading = whole.readings[members[i]];
      if (!is_ip_only[reading.part]) {
        const double scale = are_potentials ? repeats.sign(*source) * repeats.sign(members[i]) /
                                                  resistance_of(reading, whole.electrodes)
                                            : 1;
        reading.polarization = scale * whole.readings[*source].polarization;
        reading.polarization_error = std::abs(scale * whole.readings[*source].polarization_error);
      }
    }
  }
  if (are_potentials) {
    whole.polarization_unit.clear();
    whole.notes.emplace_back(
        "The secondary potentials are divided by the resistances, which gives "
        "chargeabilities as fractions.");
  }
  std::erase_if(whole.readings, [&](const Reading& reading) { return is_ip_only[reading.part]; });
}

}  // namespace

Survey merge(std::vector<Survey> parts, bool are_time_steps) {
  if (parts.size() == 1) {
    return std::move(parts[0]);
  }
  refuse_unlike_parts(parts);
  if (const auto several =
          std::ranges::find_if(parts, [](const Survey& part) { return !part.sites.empty(); });
      several != parts.end()) {
    throw InputError(several->file,
                     "beside other files, Data/Site must choose one of its soundings");
  }
  Survey whole{.file = parts[0].file,
               .format = parts[0].format,
               .follows_tape = true,
               .counts_from_zero = parts[0].counts_from_zero,
               .columns = parts[0].columns};
  std::vector<bool> is_ip_only;
  double phase_sign = 0;
  for (Survey& part : parts) {
    if (const double move = are_time_steps && part.has_positions()
                                ? snap_to_reference(part, parts[0].electrodes)
                                : 0;
        move > 0) {
      part.warnings.push_back(
          std::format("Its electrodes are taken to be those of the reference, from which they lie "
                      "up to {:.2g} m.",
                      move));
    }
    whole.parts.push_back(part.file);
    whole.format = part.format == whole.format ? whole.format : "mixed";
    whole.sources.append_range(part.sources);
    whole.doubts.append_range(part.doubts);
    whole.follows_tape = whole.follows_tape && part.follows_tape;
    whole.topography.insert(whole.topography.end(), part.topography.begin(), part.topography.end());
    if (part.has(&Reading::polarization) && whole.polarization_unit.empty()) {
      whole.polarization_unit = part.polarization_unit;
    }
    if (whole.has_phases() && phase_sign == 0) {
      phase_sign = usual_phase_sign(part);
    }
    if (orient_phases(part, phase_sign)) {
      part.warnings.emplace_back(
          "Its phases have the other sign than the first file's, and are turned.");
    }
    if (!part.polarization_unit.empty() && part.polarization_unit != whole.polarization_unit) {
      part.warnings.push_back(std::format("Its IP values are in {}, not in {}, and are left out.",
                                          part.polarization_unit, whole.polarization_unit));
      for (Reading& reading : part.readings) {
        reading.polarization = reading.polarization_error = missing;
      }
    }
    for (const std::string& note : part.notes) {
      if (!std::ranges::contains(whole.notes, note)) {
        whole.notes.push_back(note);
      }
    }
    for (const std::string& warning : part.warnings) {
      whole.warnings.push_back(std::format("{}: {}", part.file, warning));
    }
    is_ip_only.push_back(!part.has_values() && part.has(&Reading::polarization));
  }
  unite(parts, whole);
  if (are_time_steps) {
    if (direction_of_line(spread_of(whole), whole.electrodes)) {
      orient_time_steps(whole);
    }
    return whole;
  }
  join_spectra(whole);
  if (std::ranges::contains(is_ip_only, true) && whole.has_values()) {
    attach_polarization(whole, is_ip_only);
  }
  if (direction_of_line(spread_of(whole), whole.electrodes)) {
    orient_parts(whole);
  }
  return whole;
}

}  // namespace ohmlens
