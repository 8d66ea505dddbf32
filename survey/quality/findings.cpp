#include "ohmlens/survey/quality/findings.h"

#include <algorithm>
#include <cmath>
#include <format>

#include "ohmlens/base/statistics.h"
#include "ohmlens/survey/quality/errors.h"

namespace ohmlens {
namespace {

constexpr std::array<std::pair<const char*, const char*>, 14> flaw_words{
    {{"used", "used"},
     {"not_measurable", "two electrodes coincide, or a whole pair is remote"},
     {"marked_invalid", "marked as failed or overloaded in the file"},
     {"no_value", "zero, missing or out of all range"},
     {"overflow", "the voltage is at the instrument's limit"},
     {"excluded_electrode", "on an electrode of Data/Exclude electrodes"},
     {"excluded_reading", "listed in Data/Exclude file"},
     {"large_factor", "above Data/Max geometric factor"},
     {"large_error", "above Data/Max error"},
     {"wrong_sign", "negative apparent resistivity"},
     {"contradicted", "far from their reciprocals or repeats"},
     {"driven_electrode", "on an electrode that carries the current"},
     {"no_reference", "without a usable reading in the reference"},
     {"outlier", "outliers, far from what the other readings predict"}}};

enum class Standing : char { sound, suspect, unknown };

std::vector<Standing> standings_on(const Observations& data, const Vector& predicted) {
  const auto residual = [&](Index i) {
    return std::abs(predicted[i] - data.values[i]) / data.errors[i];
  };
  std::vector<double> sizes;
  for (Index i = 0; i < predicted.size(); ++i) {
    if (data.used(i)) {
      sizes.push_back(residual(i));
    }
  }
  constexpr double max_deviations = 3;  // which a sound reading seldom passes
  const double limit = max_deviations * std::fmax(1, deviation_over_median * median(sizes));
  std::vector<Standing> standings;
  for (Index i = 0; i < data.values.size(); ++i) {
    const Flaw flaw = data.flaws[i];
    const bool is_bad = flaw != Flaw::none || (predicted.size() > 0 && residual(i) > limit);
    standings.push_back(is_of_the_plan(flaw) ? Standing::unknown
                        : is_bad             ? Standing::suspect
                                             : Standing::sound);
  }
  return standings;
}

}  // namespace

const char* name_of(Flaw flaw) { return flaw_words.at(static_cast<std::size_t>(flaw)).first; }

bool is_of_the_plan(Flaw flaw) {
  return flaw == Flaw::not_measurable || flaw == Flaw::excluded_electrode ||
         flaw == Flaw::excluded_reading || flaw == Flaw::large_factor ||
         flaw == Flaw::driven_electrode || flaw == Flaw::no_reference;
}

const char* describe(Flaw flaw) { return flaw_words.at(static_cast<std::size_t>(flaw)).second; }

std::vector<std::pair<Flaw, Index>> count_flaws(const Observations& data) {
  std::vector<std::pair<Flaw, Index>> counts;
  for (std::size_t kind = 1; kind < flaw_words.size(); ++kind) {
    if (const Index count = std::ranges::count(data.flaws, static_cast<Flaw>(kind)); count > 0) {
      counts.emplace_back(static_cast<Flaw>(kind), count);
    }
  }
  return counts;
}

std::vector<std::string> set_aside_notes(const Observations& data, const Survey& survey) {
  std::vector<std::string> notes;
  for (const auto& [flaw, count] : count_flaws(data)) {
    const Reading& first =
        survey.readings[std::ranges::find(data.flaws, flaw) - data.flaws.begin()];
    const std::string place =
        first.line == 0  // in a generated survey
            ? ""
            : std::format(", the first on line {}{}", first.line,
                          survey.parts.empty() ? "" : " of " + survey.file_of(first));
    notes.push_back(std::format("Set aside {} of {} readings{}: {}.", count, data.flaws.size(),
                                place, describe(flaw)));
  }
  return notes;
}

std::vector<SuspectElectrode> suspect_electrodes(const Observations& data, const Survey& survey,
                                                 const Vector& predicted) {
  constexpr int least_readings = 4;         // fewer bad ones on an electrode may be chance
  constexpr std::size_t max_suspects = 20;  // each costs a pass over all readings
  std::vector<Standing> standings = standings_on(data, predicted);
  std::vector<SuspectElectrode> suspects;
  while (suspects.size() < max_suspects && std::ranges::contains(standings, Standing::suspect)) {
    std::vector<SuspectElectrode> tallies(survey.electrodes.size());
    for (std::size_t i = 0; i < standings.size(); ++i) {
      for (const int electrode : survey.readings[i].electrodes.all()) {
        if (electrode != remote && standings[i] != Standing::unknown) {
          tallies[electrode].electrode = electrode;
          ++tallies[electrode].n_readings;
          tallies[electrode].n_suspect += static_cast<int>(standings[i] == Standing::suspect);
        }
      }
    }
    const SuspectElectrode worst = std::ranges::max(tallies, {}, [](const SuspectElectrode& tally) {
      return tally.n_suspect / (tally.n_readings + 1.0 * least_readings);
    });
    if (worst.n_suspect < least_readings || 2 * worst.n_suspect <= worst.n_readings) {
      break;
    }
    suspects.push_back(worst);
    for (std::size_t i = 0; i < standings.size(); ++i) {
      if (std::ranges::contains(survey.readings[i].electrodes.all(), worst.electrode)) {
        standings[i] = Standing::unknown;
      }
    }
  }
  return suspects;
}

std::string describe(const SuspectElectrode& suspect, const Survey& survey) {
  const Position& place = survey.electrodes[suspect.electrode];
  return std::format(
      "Electrode {}{} is suspect: {} of its {} readings are set aside or fit badly. "
      "Data/Exclude electrodes leaves it out.",
      suspect.electrode + 1,
      survey.has_positions() ? std::format(" (x = {:.8g} m)", place.x()) : "", suspect.n_suspect,
      suspect.n_readings);
}

}  // namespace ohmlens
