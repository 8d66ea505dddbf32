#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>

#include "ohmlens/app/commands.h"
#include "ohmlens/app/survey_input.h"
#include "ohmlens/base/input_error.h"
#include "ohmlens/survey/findings.h"
#include "ohmlens/survey/geometric_factor.h"

namespace ohmlens {
namespace {

using Json = nlohmann::ordered_json;

Json first_reading(const Survey& survey, double site_factor) {
  const Reading& first = survey.readings[0];
  const double factor = std::isnormal(first.geometric_factor) ? first.geometric_factor
                        : std::isinf(site_factor)             ? missing
                                                              : site_factor;
  const double resistance =
      std::isnan(first.resistance) ? first.apparent_resistivity / factor : first.resistance;
  const double apparent =
      std::isnan(first.apparent_resistivity) ? resistance * factor : first.apparent_resistivity;
  Json reading = Json::object();
  for (const auto& [name, value] :
       {std::pair("r", resistance), std::pair("rhoa", apparent),
        std::pair(survey.has_phases() ? "phase" : "chargeability",
                  survey.has(&Reading::polarization) ? first.polarization : missing)}) {
    if (std::isfinite(value)) {
      reading[name] = value;
    }
  }
  return reading;
}

Json describe_survey(Survey& survey, const Settings& settings) {
  const Screening screening = screening_of(settings, survey);
  Json info{{"format", survey.format},
            {"electrodes", survey.electrodes.size()},
            {"readings", survey.readings.size()}};
  std::vector<std::string> notes = survey.notes;
  const auto note = [&](const std::vector<std::string>& more) {
    notes.insert(notes.end(), more.begin(), more.end());
  };
  const auto unless_refused = [&](const std::function<void()>& step) {
    try {
      step();
    } catch (const InputError& error) {
      note({fmt::format("Cannot be inverted as it is: {}.", error.what())});
    }
  };
  note(survey.warnings);
  bool is_closed = false;
  Vector factors = flat_geometric_factors(survey);
  factors = factors.array().isNaN().select(factors, infinity);  // until the site is known
  unless_refused([&] {
    const Site site = settle_site(survey, settings);
    note(site.notes);
    note(site.warnings);
    is_closed = site.is_closed();
    factors = half_space_factors(survey, site);
    adopt_factors(survey, site, factors);
  });
  info["first_reading"] = first_reading(survey, factors[0]);
  if (survey.has(&Reading::polarization)) {
    info["ip_unit"] = survey.polarization_unit;
  }
  if (!survey.has_values()) {
    note({"The readings have no resistances: the file can only be simulated."});
  } else if ((survey.has_positions() && !is_closed) || survey.has(&Reading::resistance)) {
    unless_refused([&] {
      const Observations data = observations_of(survey, factors, screening);
      info["readings_used"] = data.n_used();
      note(data.notes);
      note(set_aside_notes(data, survey));
      for (const SuspectElectrode& suspect : suspect_electrodes(data, survey)) {
        note({describe(suspect, survey)});
      }
    });
  }
  if (const std::size_t n_unused = survey.electrodes.size() - electrodes_in_use(survey).size()) {
    notes.push_back(fmt::format("No reading uses {} of the electrodes.", n_unused));
  }
  info["notes"] = notes;
  return info;
}

}  // namespace

void info_command(const Settings& settings, bool as_json) {
  Survey survey = load_survey(settings);
  const Json info = describe_survey(survey, settings);
  if (as_json) {
    fmt::print("{}\n", info.dump(2, ' ', false, Json::error_handler_t::replace));
    return;
  }
  fmt::print("{}: {} format, {} electrodes, {} readings.\n", survey.file, survey.format,
             survey.electrodes.size(), survey.readings.size());
  for (const auto& [name, value] : info["first_reading"].items()) {
    const std::string unit = name == "r"      ? "ohm"
                             : name == "rhoa" ? "ohm m"
                                              : survey.polarization_unit;
    fmt::print("First reading: {} = {:.7g}{}{}.\n", name, value.get<double>(),
               unit.empty() ? "" : " ", unit);
  }
  for (const Json& note : info["notes"]) {
    fmt::print("{}\n", note.get<std::string>());
  }
}

}  // namespace ohmlens
