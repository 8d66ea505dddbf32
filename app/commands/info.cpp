#include <nlohmann/json.hpp>

#include <print>
#include <ranges>

#include "ohmlens/app/commands/commands.h"
#include "ohmlens/app/input/input.h"
#include "ohmlens/base/text.h"
#include "ohmlens/study/inspection.h"

namespace ohmlens {
namespace {

Inspection inspect_input(const Settings& settings) {
  const ProblemOptions options = with_geometry_files(settings);
  if (!is_tank(settings)) {
    return inspect(survey_of(settings), options);
  }
  return inspect(recording_in(settings.data.first(), settings.patterns.voltages, settings, options),
                 options);
}

void print_json(const Inspection& found) {
  using Json = nlohmann::ordered_json;
  Json info{
      {"format", found.format}, {"electrodes", found.n_electrodes}, {"readings", found.n_readings}};
  const auto add = [&](const char* key, const auto& value) {
    if (value) {
      info[key] = *value;
    }
  };
  add("frames", found.n_frames);
  info["first_reading"] = Json::object();
  for (const auto& [name, value] : found.first_reading) {
    info["first_reading"][name] = value;
  }
  add("ip_unit", found.polarization_unit);
  add("readings_used", found.n_used);
  for (const auto& [key, values] :
       {std::pair("frequencies", found.frequencies), {"window_ends", found.window_ends}}) {
    add(key, values.empty() ? std::nullopt : std::optional(values));
  }
  add("sites", found.sites.empty() ? std::nullopt : std::optional(found.sites));
  for (const ColumnUse& column : found.columns) {
    info["columns"].push_back({{"name", column.name},
                               {"meaning", column.meaning},
                               {"unit", column.unit},
                               {"unit_is_assumed", column.is_unit_assumed}});
  }
  info["notes"] = found.notes;
  std::println("{}", info.dump(2, ' ', false, Json::error_handler_t::replace));
}

void print_columns(const Inspection& found) {
  constexpr std::size_t max_named = 12;  // of the unused ones
  std::vector<std::string> unused;
  for (const auto& [name, meaning, unit, is_assumed] : found.columns) {
    if (meaning.empty()) {
      unused.push_back(name);
    } else {
      std::println("  {}: {}{}{}", name, meaning, unit.empty() ? "" : ", " + unit,
                   is_assumed ? " (assumed)" : "");
    }
  }
  if (!unused.empty()) {
    std::println(
        "  Other columns: {}{}", joined(unused | std::views::take(max_named), ", "),
        unused.size() > max_named ? std::format(" and {} more", unused.size() - max_named) : "");
  }
  if (!found.window_ends.empty()) {
    std::println("Decays have {} windows, up to {:g} s.", found.window_ends.size(),
                 found.window_ends.back());
  }
}

void print_text(const Inspection& found, const std::string& file) {
  std::println("{}: {} format, {} electrodes, {} readings.", file, found.format, found.n_electrodes,
               found.n_readings);
  print_columns(found);
  for (const auto& [name, value] : found.first_reading) {
    const std::string unit = name == "r"         ? "ohm"
                             : name == "rhoa"    ? "ohm m"
                             : name == "voltage" ? "V"
                                                 : found.polarization_unit.value_or("");
    std::println("First reading: {} = {:.7g}{}{}.", name, value, unit.empty() ? "" : " ", unit);
  }
  for (const std::string& note : found.notes) {
    std::println("{}", note);
  }
}

}  // namespace

void info_command(const Settings& settings, bool as_json) {
  const Inspection found = inspect_input(settings);
  if (as_json) {
    print_json(found);
  } else {
    print_text(found, settings.data.first());
  }
}

}  // namespace ohmlens
