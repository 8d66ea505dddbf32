#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>

#include "ohmlens/app/commands.h"
#include "ohmlens/base/input_error.h"
#include "ohmlens/base/parallel.h"
#include "ohmlens/forward/profile_forward.h"
#include "ohmlens/survey/geometric_factor.h"
#include "ohmlens/survey/unified.h"

namespace ohmlens {
namespace {

using Json = nlohmann::ordered_json;

/// Of the first reading; NaN where neither the file nor the geometry gives it.
double first_factor(const Survey& survey, const std::optional<Profile>& profile) {
  const Reading& first = survey.readings[0];
  if (std::isnormal(first.geometric_factor) ||
      !is_measurable(first.electrodes, survey.electrodes)) {
    return first.geometric_factor;
  }
  const bool is_level = std::ranges::all_of(
      survey.electrodes, [](const Position& electrode) { return electrode.z() == 0; });
  if (profile ? profile->is_flat() : is_level) {
    return flat_geometric_factor(first.electrodes, survey.electrodes);
  }
  if (!profile) {
    return missing;
  }
  const Survey single{.electrodes = survey.electrodes, .readings = {first}};
  set_thread_count(0);
  const ForwardModel model(discretize_profile(profile_domain(*profile, single), *profile, single));
  return geometric_factors(model, *profile, single)[0];
}

Json first_reading(const Survey& survey, const std::optional<Profile>& profile) {
  const Reading& first = survey.readings[0];
  const double resistance = resistance_of(first, survey.electrodes);
  const double apparent = std::isnan(first.apparent_resistivity)
                              ? resistance * first_factor(survey, profile)
                              : first.apparent_resistivity;
  Json reading = Json::object();
  for (const auto& [name, value] : {std::pair("r", resistance), std::pair("rhoa", apparent)}) {
    if (std::isfinite(value)) {
      reading[name] = value;
    }
  }
  return reading;
}

Json describe_survey(const Survey& survey) {
  std::optional<Profile> profile;
  std::vector<std::string> notes;
  Json info{{"format", survey.format},
            {"electrodes", survey.electrodes.size()},
            {"readings", survey.readings.size()}};
  try {
    profile = profile_of(survey);
    notes = profile->notes;
    if (survey.has_values()) {
      const Observations data = observations_of(survey);
      info["readings_used"] = data.n_used();
      notes.insert(notes.end(), data.notes.begin(), data.notes.end());
    } else {
      notes.emplace_back("The readings have no values: the file can only be simulated.");
    }
  } catch (const InputError& error) {
    notes.push_back(fmt::format("Cannot be inverted as it is: {}.", error.what()));
  }
  if (const std::size_t n_unused =
          survey.electrodes.size() - electrodes_in(protocol_of(survey)).size()) {
    notes.push_back(fmt::format("No reading uses {} of the electrodes.", n_unused));
  }
  info["first_reading"] = first_reading(survey, profile);
  info["notes"] = notes;
  return info;
}

}  // namespace

void info_command(const std::string& file, bool as_json) {
  const Json info = describe_survey(read_unified(file));
  if (as_json) {
    fmt::print("{}\n", info.dump(2, ' ', false, Json::error_handler_t::replace));
    return;
  }
  fmt::print("{}: {} format, {} electrodes, {} readings.\n", file,
             info["format"].get<std::string>(), info["electrodes"].get<int>(),
             info["readings"].get<int>());
  for (const auto& [name, value] : info["first_reading"].items()) {
    fmt::print("First reading: {} = {:.7g} {}.\n", name, value.get<double>(),
               name == "r" ? "ohm" : "ohm m");
  }
  for (const Json& note : info["notes"]) {
    fmt::print("{}\n", note.get<std::string>());
  }
}

}  // namespace ohmlens
