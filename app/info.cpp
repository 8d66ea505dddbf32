#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>

#include "ohmlens/app/commands.h"
#include "ohmlens/base/input_error.h"
#include "ohmlens/forward/profile_forward.h"
#include "ohmlens/survey/geometric_factor.h"
#include "ohmlens/survey/unified.h"

namespace ohmlens {
namespace {

using Json = nlohmann::ordered_json;

/// Empty where the layout does not give them.
Vector factors_of(const Survey& survey, const std::optional<Profile>& profile) {
  const auto is_level = [](const Position& electrode) { return electrode.z() == 0; };
  if (profile ? profile->is_flat() : std::ranges::all_of(survey.electrodes, is_level)) {
    return flat_geometric_factors(survey);
  }
  if (!profile) {
    return {};
  }
  const ForwardModel model(discretize_profile(profile_domain(*profile, survey), *profile, survey));
  return geometric_factors(model, *profile, survey);
}

Json first_reading(const Survey& survey, const Vector& factors) {
  const Reading& first = survey.readings[0];
  const double resistance = resistance_of(first, survey.electrodes);
  const double factor = std::isnormal(first.geometric_factor) || factors.size() == 0
                            ? first.geometric_factor
                            : factors[0];
  const double apparent =
      std::isnan(first.apparent_resistivity) ? resistance * factor : first.apparent_resistivity;
  Json reading = Json::object();
  for (const auto& [name, value] : {std::pair("r", resistance), std::pair("rhoa", apparent)}) {
    if (std::isfinite(value)) {
      reading[name] = value;
    }
  }
  return reading;
}

Json describe_survey(const Survey& survey) {
  Json info{{"format", survey.format},
            {"electrodes", survey.electrodes.size()},
            {"readings", survey.readings.size()}};
  std::vector<std::string> notes = survey.notes;
  const auto note = [&](const std::vector<std::string>& more) {
    notes.insert(notes.end(), more.begin(), more.end());
  };
  Vector factors = factors_of(survey, std::nullopt);
  try {
    const Profile profile = profile_of(survey);
    note(profile.notes);
    factors = factors_of(survey, profile);
    if (survey.has_values()) {
      const Observations data = observations_of(survey, factors);
      info["readings_used"] = data.n_used();
      note(data.notes);
      note(set_aside_notes(data, survey));
    } else {
      note({"The readings have no values: the file can only be simulated."});
    }
  } catch (const InputError& error) {
    note({fmt::format("Cannot be inverted as it is: {}.", error.what())});
  }
  if (const std::size_t n_unused =
          survey.electrodes.size() - electrodes_in(protocol_of(survey)).size()) {
    notes.push_back(fmt::format("No reading uses {} of the electrodes.", n_unused));
  }
  info["first_reading"] = first_reading(survey, factors);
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
