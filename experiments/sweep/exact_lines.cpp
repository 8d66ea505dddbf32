#include "exact_lines.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <numbers>

#include "ohmlens/base/random.h"
#include "ohmlens/base/statistics.h"

namespace ohmlens {
namespace {

enum class Layout { dipole_dipole, wenner, schlumberger, pole_dipole };
constexpr std::array layout_names{"dipole-dipole", "Wenner", "Schlumberger", "pole-dipole"};

Quadrupole electrodes_of(Layout layout, int first, int n) {
  switch (layout) {
    case Layout::dipole_dipole:
      return {first, first + 1, first + 1 + n, first + 2 + n};
    case Layout::wenner:
      return {first, first + 3 * n, first + n, first + 2 * n};
    case Layout::schlumberger:
      return {first, first + 2 * n + 1, first + n, first + n + 1};
    default:
      return {first, remote, first + n, first + n + 1};
  }
}

/// Both potentials are 2 pi times that of a unit current, by the method of images.
double over_layers(const ExactLine& line, double distance) {
  const double reflection = (line.second - line.first) / (line.second + line.first);
  double sum = 1 / distance;
  double strength = reflection;
  for (int image = 1; std::abs(strength) > 1e-14; ++image, strength *= reflection) {
    sum += 2 * strength / std::sqrt(distance * distance + std::pow(2 * image * line.boundary, 2));
  }
  return line.first * sum;
}

double beside_contact(const ExactLine& line, double source, double receiver) {
  const bool is_left = source < line.boundary;
  const double own = is_left ? line.first : line.second;
  const double other = is_left ? line.second : line.first;
  const double reflection = (other - own) / (other + own);
  const double image = is_left == (receiver < line.boundary) ? 2 * line.boundary - source : source;
  return own * (1 / std::abs(receiver - source) + reflection / std::abs(receiver - image));
}

double between(double low, double high, Random& random) {
  return low + (high - low) * uniform_fraction(random);
}

/// Of the unfaded cells under the electrodes on one side of the contact.
double median_beside(const Inversion& inversion, const ExactLine& line, double side) {
  const Model& model = inversion.model;
  std::vector<double> resistivities;
  for (int cell = 0; cell < model.mesh.n_cells(); ++cell) {
    const Position centre = model.centre(cell);
    if (side * (centre.x() - line.boundary) > 0 && centre.x() > 0 &&
        centre.x() < line.survey.electrodes.back().x() &&
        model.coverage[cell] >= model.coverage_threshold) {
      resistivities.push_back(1 / model.conductivity[cell]);
    }
  }
  return median(resistivities);
}

}  // namespace

void measure(ExactLine& line, std::uint64_t seed, bool states_errors, double noise) {
  Random random(seed);
  std::vector<double> by_distance(line.survey.electrodes.size());
  for (int distance = 1; !line.is_contact && distance < std::ssize(by_distance); ++distance) {
    by_distance[distance] = over_layers(line, distance);
  }
  for (Reading& reading : line.survey.readings) {
    double sum = 0;
    for (const auto& [source, receiver, sign] : PolePairs(reading.electrodes)) {
      sum += sign * (line.is_contact ? beside_contact(line, source, receiver)
                                     : by_distance[std::abs(receiver - source)]);
    }
    reading.resistance = sum / (2 * std::numbers::pi) * (1 + noise * normal_vector(1, random)[0]);
    reading.relative_error = states_errors ? noise : missing;
  }
}

ExactLine exact_line(std::uint64_t seed) {
  Random random(seed);
  const auto layout = static_cast<Layout>(uniform_below(layout_names.size(), random));
  const int n_electrodes = 18 + static_cast<int>(uniform_below(47, random));
  const int max_n = std::array{3, 6, 8, 10}[uniform_below(4, random)];
  // A tenth of the lines have the extreme contrast itself.
  const double contrast = std::min(1e4, 5 * std::pow(2000, between(0, 1.11, random)));
  ExactLine line{.survey = {.file = "line"}, .first = 10, .second = 10 * contrast};
  if (uniform_below(2, random) == 0) {
    std::swap(line.first, line.second);
  }
  line.is_contact = uniform_below(2, random) == 0;
  line.boundary = line.is_contact ? std::floor(n_electrodes * between(0.25, 0.75, random)) - 0.5
                                  : between(1, 4, random);
  for (int electrode = 0; electrode < n_electrodes; ++electrode) {
    line.survey.electrodes.emplace_back(electrode, 0, 0);
  }
  for (int n = 1; n <= max_n; ++n) {
    for (int first = 0; std::ranges::max(electrodes_of(layout, first, n).all()) < n_electrodes;
         ++first) {
      line.survey.readings.push_back({electrodes_of(layout, first, n)});
    }
  }
  measure(line, random(), seed % 2 == 0);
  line.description =
      std::format("{} x {} to n = {}, {:.0f} {} {:.0f} at {:.1f}", n_electrodes,
                  layout_names.at(static_cast<std::size_t>(layout)), max_n, line.first,
                  line.is_contact ? "beside" : "over", line.second, line.boundary);
  return line;
}

SpoiltLine spoilt(const Survey& survey, Spoiling spoiling, std::uint64_t seed) {
  Random random(~seed);
  SpoiltLine line{survey};
  std::vector<Reading>& readings = line.survey.readings;
  const auto sense = [&] { return uniform_below(2, random) == 0 ? 1 : -1; };
  if (spoiling == Spoiling::one_electrode) {
    line.electrode = static_cast<int>(uniform_below(survey.electrodes.size(), random));
    for (Reading& reading : readings) {
      if (std::ranges::contains(reading.electrodes.all(), *line.electrode)) {
        reading.resistance *= 1 + 0.35 * normal_vector(1, random)[0];
      }
    }
  } else if (spoiling == Spoiling::one_reading) {
    const bool is_at_edge = uniform_below(3, random) == 0;
    line.readings = {is_at_edge ? 0 : static_cast<Index>(uniform_below(readings.size(), random))};
    readings[line.readings[0]].resistance *= std::pow(10, sense());
  }
  while (spoiling == Spoiling::some_readings && 50 * line.readings.size() < readings.size()) {
    const auto reading = static_cast<Index>(uniform_below(readings.size(), random));
    if (!std::ranges::contains(line.readings, reading)) {
      line.readings.push_back(reading);
      const double size = between(0.2, 0.4, random);
      readings[reading].resistance *= 1 + sense() * size;
    }
  }
  line.without_culprits = survey;
  for (std::size_t i = 0; i < readings.size(); ++i) {
    line.without_culprits.readings[i].valid =
        readings[i].resistance == survey.readings[i].resistance;
  }
  return line;
}

std::string faults_of(const Inversion& inversion, const ExactLine& line) {
  std::string faults;
  if (inversion.outcome.status != Status::converged) {
    faults +=
        std::format(" {} at chi2 {:.2f};", name_of(inversion.outcome.status), inversion.chi2());
  }
  if (!(inversion.median_misfit_percent() < 2)) {
    faults += std::format(" median misfit {:.1f}%;", inversion.median_misfit_percent());
  }
  if (100 * inversion.data.n_used() < 98 * inversion.predicted.size()) {
    faults += std::format(" {} of {} kept;", inversion.data.n_used(), inversion.predicted.size());
  }
  for (const auto& [side, truth] : {std::pair(-1, line.first), {1, line.second}}) {
    if (line.is_contact) {
      const double found = median_beside(inversion, line, side);
      faults += found > truth / 2 && found < 2 * truth
                    ? ""
                    : std::format(" {:.3g} ohm m for {:.3g};", found, truth);
    }
  }
  return faults;
}

bool names_the_culprits(const Inversion& inversion, const SpoiltLine& line) {
  return line.electrode
             ? std::ranges::contains(inversion.suspect_electrodes, *line.electrode)
             : std::ranges::none_of(line.readings, [&](Index i) { return inversion.data.used(i); });
}

bool Damage::is_small() const { return rms < 0.06 && largest < std::numbers::ln2; }

Damage damage_to(const Inversion& inversion, const Inversion& clean) {
  std::vector<int> seen;
  for (int cell = 0; cell < clean.model.mesh.n_cells(); ++cell) {
    if (clean.model.coverage[cell] >= clean.model.coverage_threshold) {
      seen.push_back(cell);
    }
  }
  const Eigen::ArrayXd change =
      inversion.model.conductivity.cwiseQuotient(clean.model.conductivity)(seen).array().log();
  return {std::sqrt(change.square().mean()), change.abs().maxCoeff()};
}

}  // namespace ohmlens
