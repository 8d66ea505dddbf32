#include "ohmlens/survey/spectra.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <ranges>
#include <set>

#include "ohmlens/survey/quality/repeats.h"

namespace ohmlens {
namespace {

using Harmonic = Dispersion::Harmonic;

void adopt(Reading& reading, const Harmonic& harmonic) {
  reading.resistance = harmonic.resistance;
  reading.apparent_resistivity = harmonic.resistance * reading.geometric_factor;
  reading.polarization = harmonic.phase;
  reading.scatter = harmonic.scatter;
  reading.polarization_error = harmonic.phase_error;
}

bool has_spectrum(const Reading& reading) {
  return reading.dispersion && !reading.dispersion->spectrum.empty();
}

}  // namespace

void Decay::add(double width, double chargeability) {
  if (width > 0 && std::isfinite(width + chargeability)) {
    windows_.push_back({end_, width, chargeability});
  }
  end_ += width > 0 ? width : 0;
}

void Decay::attach_to(Reading& reading) const {
  double duration = 0;
  double integral = 0;
  for (const auto& [start, width, chargeability] : windows_) {
    duration += width;
    integral += width * chargeability;
  }
  if (!windows_.empty()) {
    reading.dispersion = std::make_shared<Dispersion>(windows_);
    reading.polarization =
        std::isnan(reading.polarization) ? integral / duration : reading.polarization;
  }
}

void attach_spectrum(Reading& reading, std::vector<Harmonic> spectrum) {
  adopt(reading, spectrum.at(0));
  reading.dispersion = std::make_shared<Dispersion>(Dispersion{.spectrum = std::move(spectrum)});
}

std::vector<double> frequencies_of(const Survey& survey) {
  std::set<double> all;
  for (const Reading& reading : survey.readings | std::views::filter(has_spectrum)) {
    all.insert_range(reading.dispersion->spectrum | std::views::transform(&Harmonic::frequency));
  }
  return {all.begin(), all.end()};
}

void select_frequency(Survey& survey, double frequency) {
  const std::vector<double> all = frequencies_of(survey);
  if (all.size() < 2) {
    return;
  }
  const double nearest = std::ranges::min(
      all, {}, [&](double other) { return std::abs(std::log(other / frequency)); });
  for (Reading& reading : survey.readings | std::views::filter(has_spectrum)) {
    const std::vector<Harmonic>& spectrum = reading.dispersion->spectrum;
    const auto found = std::ranges::find(spectrum, nearest, &Harmonic::frequency);
    adopt(reading, found != spectrum.end() ? *found : Harmonic{nearest, missing, missing});
  }
  survey.notes.push_back(
      std::format("Of the {} frequencies from {:g} to {:g} Hz, {:g} Hz is used. Data/Frequency "
                  "changes that.",
                  all.size(), all.front(), all.back(), nearest));
}

void join_spectra(Survey& survey) {
  std::vector<Reading>& readings = survey.readings;
  if (frequencies_of(survey).size() < 2) {
    return;
  }
  const Repeats repeats(readings);
  std::vector<bool> is_joined(readings.size());
  for (int group = 0; group < repeats.size(); ++group) {
    std::array<std::optional<int>, 2> hosts;  // of the normal readings, and of the reciprocals
    for (const int i : repeats[group]) {
      std::optional<int>& host = hosts.at(repeats.are_reciprocal(repeats[group][0], i) ? 1 : 0);
      if (!has_spectrum(readings[i])) {
        continue;
      }
      host = host.value_or(i);
      std::vector spectrum = readings[*host].dispersion->spectrum;
      const std::vector<Harmonic>& own = readings[i].dispersion->spectrum;
      if (!std::ranges::contains(spectrum, own[0].frequency, &Harmonic::frequency)) {
        for (Harmonic harmonic : own) {
          harmonic.resistance *= repeats.sign(i) * repeats.sign(*host);
          spectrum.push_back(harmonic);
        }
        attach_spectrum(readings[*host], std::move(spectrum));
        is_joined[i] = true;
      }
    }
  }
  std::vector<Reading> kept;
  for (auto&& [reading, is_gone] : std::views::zip(readings, is_joined)) {
    if (!is_gone) {
      kept.push_back(std::move(reading));
    }
  }
  readings = std::move(kept);
}

double usual_phase_sign(const Survey& survey) {
  const auto sign_of = [](double value) { return value > 0 ? 1.0 : value < 0 ? -1.0 : 0.0; };
  double balance = 0;
  for (const Reading& reading : survey.readings) {
    balance += sign_of(reading.polarization);
  }
  return survey.has_phases() ? sign_of(balance) : 0;
}

bool orient_phases(Survey& survey, double sign) {
  if (sign * usual_phase_sign(survey) >= 0) {
    return false;
  }
  for (Reading& reading : survey.readings) {
    reading.polarization = -reading.polarization;
    if (has_spectrum(reading)) {
      Dispersion turned = *reading.dispersion;
      std::ranges::for_each(turned.spectrum, [](Harmonic& each) { each.phase = -each.phase; });
      reading.dispersion = std::make_shared<Dispersion>(std::move(turned));
    }
  }
  return true;
}

}  // namespace ohmlens
