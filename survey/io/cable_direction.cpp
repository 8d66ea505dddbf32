#include "ohmlens/survey/io/cable_direction.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <ranges>
#include <span>
#include <unordered_map>
#include <unordered_set>

#include "ohmlens/base/input_error.h"
#include "ohmlens/base/statistics.h"
#include "ohmlens/base/text.h"
#include "ohmlens/survey/geometry/distant_poles.h"
#include "ohmlens/survey/geometry/geometric_factor.h"
#include "ohmlens/survey/quality/repeats.h"

namespace ohmlens {
namespace {

std::span<Reading> readings_of(Survey& whole, int part) {
  return std::ranges::equal_range(whole.readings, part, {}, &Reading::part);
}

/// The electrodes of a line, and the readings on it so far.
class CableLine {
 public:
  explicit CableLine(const Survey& whole)
      : places_(whole.electrodes),
        spread_(spread_of(whole)),
        image_(first_numbers(places_.size())) {
    for (const auto& [electrode, opposite] :
         std::views::zip(spread_, spread_ | std::views::reverse)) {
      image_[electrode] = opposite;
    }
  }

  void remember(std::span<const Reading> readings) {
    for (const Reading& reading : readings) {
      sizes_.try_emplace(repeat_key(reading.electrodes), size_of(reading));
    }
    in_use_.merge(electrodes_in(readings));
  }

  /// The median relative difference of the readings from their earlier equals, over the stronger
  /// half, since the rest may be noise. Infinite with too few.
  double disagreement(std::span<const Reading> readings) const {
    constexpr std::size_t least_matches = 10;        // the median of fewer may be chance
    std::vector<std::pair<double, double>> matches;  // size and difference
    for (const Reading& reading : readings) {
      const auto earlier = sizes_.find(repeat_key(reading.electrodes));
      if (earlier != sizes_.end() && std::isnormal(earlier->second * size_of(reading))) {
        const double mean = (earlier->second + size_of(reading)) / 2;
        matches.emplace_back(mean, std::abs(earlier->second - size_of(reading)) / mean);
      }
    }
    std::ranges::sort(matches);
    return matches.size() < least_matches
               ? infinity
               : median(matches | std::views::drop(matches.size() / 2) | std::views::values |
                        std::ranges::to<std::vector>());
  }

  /// Whether they have left one end of the line to lengthen the other. A reversed cable does not.
  bool rolls_along(std::span<const Reading> readings) const {
    constexpr Index max_earlier_per_new = 4;  // electrodes; a part that adds fewer has not moved on
    const std::unordered_set<int> own = electrodes_in(readings);
    const Index n_new = std::ranges::count_if(own, [&](int i) { return !in_use_.contains(i); });
    return !(own.contains(spread_.front()) && own.contains(spread_.back())) &&
           max_earlier_per_new * n_new >= std::ssize(in_use_);
  }

  /// Exchanges the ends of the line.
  void mirror(std::span<Reading> readings) const {
    for (Reading& reading : readings) {
      auto& [a, b, m, n] = reading.electrodes;
      for (int* electrode : {&a, &b, &m, &n}) {
        *electrode = *electrode == remote ? remote : image_[*electrode];
      }
    }
  }

 private:
  static std::unordered_set<int> electrodes_in(std::span<const Reading> readings) {
    std::unordered_set<int> electrodes;
    for (const Reading& reading : readings) {
      electrodes.insert_range(reading.electrodes.all());
    }
    electrodes.erase(remote);
    return electrodes;
  }

  double size_of(const Reading& reading) const { return std::abs(resistance_of(reading, places_)); }

  const std::vector<Position>& places_;
  std::vector<int> spread_;
  std::vector<int> image_;
  std::unordered_map<std::uint64_t, double> sizes_;  // of the first reading on each quadrupole
  std::unordered_set<int> in_use_;
};

/// Whether the disagreement of a part's mirror image shows that its cable was reversed.
bool is_reversed(double as_given, double mirrored) {
  constexpr double exact = 0.01;    // as good as a repeat
  constexpr double fair = 0.1;      // enough if the part as given is much worse
  constexpr double least_gain = 3;  // over layered ground, both ways fit alike
  return as_given > exact &&
         mirrored < std::min(as_given / least_gain, std::isinf(as_given) ? exact : fair);
}

/// Mirrors a part if its cable was reversed against the earlier ones, and then returns the finding.
std::optional<std::string> orient(Survey& whole, int part, const CableLine& line) {
  constexpr double doubtful = 0.04;  // a disagreement above the usual errors, which gets a warning
  constexpr double contradictory = 0.25;  // one that noise does not explain
  const std::span<Reading> readings = readings_of(whole, part);
  const bool may_be_reversed = !line.rolls_along(readings);
  const double as_given = line.disagreement(readings);
  line.mirror(readings);
  const double mirrored = may_be_reversed ? line.disagreement(readings) : infinity;
  if (is_reversed(as_given, mirrored)) {
    return std::format(
        "{} agrees with the earlier readings to {:.2g}% when mirrored{}, so its cable is taken as "
        "reversed.",
        whole.parts[part], 100 * mirrored,
        std::isinf(as_given) ? "" : std::format(" but to {:.3g}% as it is", 100 * as_given));
  }
  line.mirror(readings);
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

}  // namespace

// The readings only show that some cables ran against the others. The larger group is taken to be
// right, and of two equal ones that of the first file.
void orient_parts(Survey& whole) {
  const auto n_parts = static_cast<int>(whole.parts.size());
  std::vector<std::string> of_mirrored;
  std::vector<std::string> others{whole.parts[0]};
  CableLine line(whole);
  for (int part = 1; part < n_parts; ++part) {
    line.remember(readings_of(whole, part - 1));
    if (readings_of(whole, part).empty()) {  // its values have joined the readings of others
      continue;
    }
    if (const std::optional<std::string> finding = orient(whole, part, line)) {
      of_mirrored.push_back(*finding);
    } else {
      others.push_back(whole.parts[part]);
    }
  }
  if (of_mirrored.size() > others.size()) {
    line.mirror(whole.readings);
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

bool contradict(const Survey& survey, std::span<const Reading> earlier,
                std::span<const Reading> later) {
  constexpr double beyond_noise = 0.08;
  CableLine line(survey);
  line.remember(earlier);
  const double difference = line.disagreement(later);
  return difference > beyond_noise && !std::isinf(difference);
}

void orient_time_steps(Survey& whole) {
  CableLine line(whole);
  line.remember(readings_of(whole, 0));
  for (int part = 1; part < std::ssize(whole.parts); ++part) {
    const std::span<Reading> readings = readings_of(whole, part);
    const double as_given = line.disagreement(readings);
    line.mirror(readings);
    if (const double mirrored = line.disagreement(readings); is_reversed(as_given, mirrored)) {
      whole.warnings.push_back(
          std::format("{} agrees with the reference to {:.2g}% when mirrored, so its cable is "
                      "taken as reversed.",
                      whole.parts[part], 100 * mirrored));
    } else {
      line.mirror(readings);
    }
  }
}

}  // namespace ohmlens
