#include "ohmlens/survey/io/merge.h"

#include <algorithm>
#include <cmath>
#include <format>

#include "ohmlens/base/input_error.h"
#include "ohmlens/base/statistics.h"
#include "ohmlens/base/text.h"
#include "ohmlens/survey/geometry/distant_poles.h"
#include "ohmlens/survey/geometry/geometric_factor.h"
#include "ohmlens/survey/geometry/neighbours.h"
#include "ohmlens/survey/io/formats/electrode_registry.h"
#include "ohmlens/survey/quality/repeats.h"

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

/// The median relative difference between readings of `part` and their equals in earlier parts,
/// over the stronger half, since the rest may be noise. Infinite with too few.
double disagreement(const Survey& whole, int part) {
  constexpr std::size_t least_matches = 10;  // the median of fewer may be chance
  const Repeats repeats(whole.readings);
  const auto size_of = [&](int i) {
    return std::abs(resistance_of(whole.readings[i], whole.electrodes));
  };
  std::vector<std::pair<double, double>> matches;  // size and difference
  for (int group = 0; group < repeats.size(); ++group) {
    const int first = repeats[group][0];
    for (const int other : repeats[group]) {
      if (whole.readings[first].part < part && whole.readings[other].part == part &&
          std::isnormal(size_of(first) * size_of(other))) {
        const double mean = (size_of(first) + size_of(other)) / 2;
        matches.emplace_back(mean, std::abs(size_of(first) - size_of(other)) / mean);
      }
    }
  }
  std::ranges::sort(matches);
  std::vector<double> differences;
  for (std::size_t i = matches.size() / 2; i < matches.size(); ++i) {
    differences.push_back(matches[i].second);
  }
  return matches.size() < least_matches ? infinity : median(differences);
}

/// Whether a part has left one end of the line to lengthen the other. A reversed cable does not.
bool rolls_along(const Survey& whole, int part, const std::vector<int>& line) {
  constexpr int max_earlier_per_new = 4;  // electrodes; a part that adds fewer has not moved on
  std::vector<bool> is_earlier(whole.electrodes.size());
  std::vector<bool> is_own(whole.electrodes.size());
  for (const Reading& reading : whole.readings) {
    for (const int electrode : reading.electrodes.all()) {
      if (electrode != remote && reading.part <= part) {
        (reading.part < part ? is_earlier : is_own)[electrode] = true;
      }
    }
  }
  const auto is_new = [&](int i) { return is_own[i] && !is_earlier[i]; };
  return !(is_own[line.front()] && is_own[line.back()]) &&
         max_earlier_per_new * std::ranges::count_if(line, is_new) >=
             std::ranges::count(is_earlier, true);
}

/// Exchanges the ends of the line in the readings of one part.
void mirror(Survey& whole, int part, const std::vector<int>& line) {
  std::vector<int> image = first_numbers(whole.electrodes.size());
  for (std::size_t i = 0; i < line.size(); ++i) {
    image[line[i]] = line[line.size() - 1 - i];
  }
  for (Reading& reading : whole.readings) {
    auto& [a, b, m, n] = reading.electrodes;
    for (int* electrode : {&a, &b, &m, &n}) {
      *electrode = reading.part != part || *electrode == remote ? *electrode : image[*electrode];
    }
  }
}

/// Whether the disagreement of a part's mirror image shows that its cable was reversed.
bool is_reversed(double as_given, double mirrored) {
  constexpr double exact = 0.01;    // as good as a repeat
  constexpr double fair = 0.1;      // enough if the part as given is much worse
  constexpr double least_gain = 3;  // over layered ground, both ways fit alike
  return as_given > exact &&
         mirrored < std::min(as_given / least_gain, std::isinf(as_given) ? exact : fair);
}

/// Mirrors a part if its cable was reversed against the earlier ones, and then returns the finding.
std::optional<std::string> orient(Survey& whole, int part) {
  constexpr double doubtful = 0.04;  // a disagreement above the usual errors, which gets a warning
  constexpr double contradictory = 0.25;  // one that noise does not explain
  const std::vector<int> line = spread_of(whole);
  const bool may_be_reversed = !rolls_along(whole, part, line);
  const double as_given = disagreement(whole, part);
  mirror(whole, part, line);
  const double mirrored = may_be_reversed ? disagreement(whole, part) : infinity;
  if (is_reversed(as_given, mirrored)) {
    return std::format(
        "{} agrees with the earlier readings to {:.2g}% when mirrored{}, so its cable is taken as "
        "reversed.",
        whole.parts[part], 100 * mirrored,
        std::isinf(as_given) ? "" : std::format(" but to {:.3g}% as it is", 100 * as_given));
  }
  mirror(whole, part, line);
  if (as_given > contradictory && !std::isinf(as_given)) {
    throw InputError(whole.parts[part],
                     std::format("its readings differ by {:.0f}% from those on the same electrodes "
                                 "in the earlier files; if it is another line, list the files with "
                                 "their positions, and if another time, use --reference",
                                 100 * as_given));
  }
  const std::string agreement =
      std::isinf(as_given)
          ? std::format(
                "{} is taken to be on the same line; it shares too few readings to check that.",
                whole.parts[part])
          : std::format("{} agrees with the earlier readings to {:.2g}%{}.", whole.parts[part],
                        100 * as_given,
                        as_given > doubtful
                            ? "; if it is another line or another time, do not merge it"
                            : "");
  (as_given > doubtful && !std::isinf(as_given) ? whole.warnings : whole.notes)
      .push_back(agreement);
  return std::nullopt;
}

/// The readings only show that some cables ran against the others. The larger group is taken to be
/// right, and of two equal ones that of the first file.
void orient_all(Survey& whole) {
  const auto n_parts = static_cast<int>(whole.parts.size());
  std::vector<std::string> of_mirrored;
  std::vector<std::string> others{whole.parts[0]};
  for (int part = 1; part < n_parts; ++part) {
    if (const std::optional<std::string> finding = orient(whole, part)) {
      of_mirrored.push_back(*finding);
    } else {
      others.push_back(whole.parts[part]);
    }
  }
  if (of_mirrored.size() > others.size()) {
    const std::vector<int> line = spread_of(whole);
    for (int part = 0; part < n_parts; ++part) {
      mirror(whole, part, line);
    }
    whole.warnings.push_back(
        std::format("The cable of {} is taken as reversed, since the {} other files agree with it "
                    "only when it is mirrored.",
                    joined(others, " and "), of_mirrored.size()));
    return;
  }
  whole.warnings.append_range(of_mirrored);
  if (of_mirrored.size() == others.size()) {
    whole.warnings.back() += std::format(
        " It may as well be {} that is reversed, and the section with it. The first file sets the "
        "direction.",
        joined(others, " and "));
    whole.doubts.emplace_back(
        "The files disagree on the line's direction, so the section may be mirrored.");
  }
}

/// A time step may differ from the reference, but not by being its mirror image.
void orient_time_steps(Survey& whole) {
  const std::vector<int> line = spread_of(whole);
  const auto readings_of = [&](int part) {
    return std::ranges::equal_range(whole.readings, part, {}, &Reading::part);
  };
  Survey pair{.electrodes = whole.electrodes};
  for (int part = 1; part < std::ssize(whole.parts); ++part) {
    pair.readings.assign_range(readings_of(0));
    pair.readings.append_range(readings_of(part));
    const double as_given = disagreement(pair, part);
    mirror(pair, part, line);
    if (const double mirrored = disagreement(pair, part); is_reversed(as_given, mirrored)) {
      std::ranges::copy(pair.readings | std::views::drop(readings_of(0).size()),
                        readings_of(part).begin());
      whole.warnings.push_back(
          std::format("{} agrees with the reference to {:.2g}% when mirrored, so its cable is "
                      "taken as reversed.",
                      whole.parts[part], 100 * mirrored));
    }
  }
}

/// Moves the IP values of the parts that have nothing else to the readings that match.
void attach_polarization(Survey& whole, const std::vector<bool>& is_ip_only) {
  const Repeats repeats(whole.readings);
  for (int group = 0; group < repeats.size(); ++group) {
    const auto members = repeats[group];
    const auto source =
        std::ranges::find_if(members, [&](int i) { return is_ip_only[whole.readings[i].part]; });
    for (std::size_t i = 0; source != members.end() && i < members.size(); ++i) {
      whole.readings[members[i]].polarization = whole.readings[*source].polarization;
      whole.readings[members[i]].polarization_error = whole.readings[*source].polarization_error;
    }
  }
  std::erase_if(whole.readings, [&](const Reading& reading) { return is_ip_only[reading.part]; });
}

}  // namespace

Survey merge(std::vector<Survey> parts, bool are_time_steps) {
  if (parts.size() == 1) {
    return std::move(parts[0]);
  }
  refuse_unlike_parts(parts);
  Survey whole{.file = parts[0].file, .format = parts[0].format, .follows_tape = true};
  std::vector<bool> is_ip_only;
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
    whole.errors_lack_unit = whole.errors_lack_unit || part.errors_lack_unit;
    whole.follows_tape = whole.follows_tape && part.follows_tape;
    whole.topography.insert(whole.topography.end(), part.topography.begin(), part.topography.end());
    if (part.has(&Reading::polarization) && whole.polarization_unit.empty()) {
      whole.polarization_unit = part.polarization_unit;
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
  if (std::ranges::contains(is_ip_only, true) && whole.has_values()) {
    attach_polarization(whole, is_ip_only);
  }
  if (direction_of_line(spread_of(whole), whole.electrodes)) {
    orient_all(whole);
  }
  return whole;
}

}  // namespace ohmlens
