#include "ohmlens/study/inspection.h"

#include <cmath>
#include <format>

#include "ohmlens/base/input_error.h"
#include "ohmlens/survey/geometry/distant_poles.h"
#include "ohmlens/survey/geometry/geometric_factor.h"
#include "ohmlens/survey/geometry/site_factors.h"
#include "ohmlens/survey/quality/findings.h"
#include "ohmlens/survey/spectra.h"

namespace ohmlens {
namespace {

using NamedValues = std::vector<std::pair<std::string, double>>;

NamedValues finite_ones(NamedValues values) {
  std::erase_if(values, [](const auto& named) { return !std::isfinite(named.second); });
  return values;
}

/// A failed first row is passed over.
NamedValues first_reading(const Survey& survey, const Vector& site_factors) {
  const auto found = std::ranges::find_if(survey.readings, [](const Reading& reading) {
    return std::isnormal(reading.resistance) || std::isnormal(reading.apparent_resistivity);
  });
  const Index row = found == survey.readings.end() ? 0 : found - survey.readings.begin();
  const Reading& first = survey.readings[row];
  const double site_factor = site_factors[row];
  const double factor = std::isnormal(first.geometric_factor) ? first.geometric_factor
                        : std::isinf(site_factor)             ? missing
                                                              : site_factor;
  const double resistance =
      std::isnan(first.resistance) ? first.apparent_resistivity / factor : first.resistance;
  const double apparent =
      std::isnan(first.apparent_resistivity) ? resistance * factor : first.apparent_resistivity;
  return finite_ones({{"r", resistance},
                      {"rhoa", apparent},
                      {survey.has_phases() ? "phase" : "chargeability",
                       survey.has(&Reading::polarization) ? first.polarization : missing}});
}

}  // namespace

Inspection inspect(Survey survey, const ProblemOptions& options) {
  require_consistent(survey);
  options.data.excluded_among(std::ssize(survey.electrodes));
  Inspection found{survey.format, std::ssize(survey.electrodes), std::ssize(survey.readings)};
  if (survey.has_positions() && options.geometry.allows_profile()) {
    idealize_side_poles(survey, options.geometry.shape.has_value());
  }
  std::vector<std::string>& notes = found.notes = survey.notes;
  notes.append_range(survey.warnings);
  const auto unless_refused = [&](const std::function<void()>& step) {
    try {
      step();
    } catch (const InputError& error) {
      notes.push_back(std::format("Cannot be inverted as it is: {}.", error.what()));
    }
  };

  bool is_closed = false;
  Vector factors = flat_geometric_factors(survey);
  factors = factors.array().isNaN().select(factors, infinity);  // until the site is known
  unless_refused([&] {
    const Site site = settle_site(survey, options.geometry);
    notes.append_range(site.notes);
    notes.append_range(site.warnings);
    is_closed = site.is_closed();
    factors = half_space_factors(survey, site);
    adopt_factors(survey, site, factors);
  });
  found.first_reading = first_reading(survey, factors);
  found.columns = survey.columns;
  found.sites = survey.sites;
  found.frequencies = frequencies_of(survey);
  if (const auto first = std::ranges::find_if(
          survey.readings, [](const Reading& r) { return r.dispersion != nullptr; });
      first != survey.readings.end()) {
    for (const auto& [start, width, chargeability] : first->dispersion->decay) {
      found.window_ends.push_back(start + width);
    }
  }
  survey.notes.clear();
  select_frequency(survey, options.data.frequency);
  notes.append_range(survey.notes);
  if (survey.has(&Reading::polarization)) {
    found.polarization_unit = survey.polarization_unit;
  }

  if (!survey.has_values()) {
    notes.emplace_back("The readings have no resistances: the file can only be simulated.");
  } else if ((survey.has_positions() && !is_closed) || survey.has(&Reading::resistance)) {
    unless_refused([&] {
      const Observations data = observations_of(survey, factors, options.data);
      found.n_used = data.n_used();
      notes.append_range(data.notes);
      notes.append_range(set_aside_notes(data, survey));
      for (const SuspectElectrode& suspect : suspect_electrodes(data, survey)) {
        notes.push_back(describe(suspect, survey));
      }
    });
  }
  if (const std::size_t n_unused = survey.electrodes.size() - electrodes_in_use(survey).size()) {
    notes.push_back(std::format("No reading uses {} of the electrodes.", n_unused));
  }
  return found;
}

Inspection inspect(const Recording& recording, const ProblemOptions& options) {
  require_voltages(recording);
  const Protocol& protocol = recording.protocol;
  const Matrix& frames = recording.frames;
  const Observations data = observations_of(recording, frames.col(0), options.data);
  Inspection found{recording.format, protocol.currents.rows(), frames.rows(), frames.cols(),
                   data.n_used()};
  found.first_reading =
      finite_ones({{"r", frames(0, 0)},
                   {"voltage", frames(0, 0) * recording.amplitudes[protocol.readings[0].source]}});
  found.notes = recording.notes;
  found.notes.append_range(set_aside_notes(data, recording.as_survey({})));
  found.notes.push_back(std::format("{} current patterns and {} measurement patterns; frames: {}.",
                                    protocol.currents.cols(), protocol.measurements.cols(),
                                    frames.cols()));
  return found;
}

}  // namespace ohmlens
