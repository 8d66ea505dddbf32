#include <nlohmann/json.hpp>

#include <format>
#include <ranges>
#include <set>

#include "ohmlens/app/run/client_jobs.h"
#include "ohmlens/app/run/inputs.h"
#include "ohmlens/base/input_error.h"
#include "ohmlens/base/text.h"
#include "ohmlens/output/maps/map_export.h"
#include "ohmlens/output/views/ground_probe.h"
#include "ohmlens/output/views/plots.h"
#include "ohmlens/survey/io/formats/text_table.h"
#include "ohmlens/survey/io/load.h"

namespace ohmlens {
namespace {

/// Less hidden files, side tables, and the files that the settings name.
std::vector<std::filesystem::path> surveys_of(Settings settings) {
  namespace fs = std::filesystem;
  const std::vector<std::string> inputs = std::exchange(settings.data.files, {});
  const auto is_a_survey = [&](const fs::path& file) {
    const std::string name = lower_case(file.filename().string());
    std::error_code ignored;
    return fs::is_regular_file(file) && !name.starts_with('.') &&
           std::ranges::none_of(std::array{electrodes_suffix, topography_suffix, ".trn", ".prm"},
                                [&](const char* suffix) { return name.ends_with(suffix); }) &&
           std::ranges::none_of(input_paths(settings), [&](const std::string* path) {
             return fs::equivalent(*path, file, ignored);
           });
  };
  std::vector<fs::path> files;
  for (const std::string& input : inputs) {
    if (fs::is_directory(input)) {
      files.append_range(std::set<fs::path>(std::from_range, fs::directory_iterator(input)) |
                         std::views::filter(is_a_survey));
    } else if (!fs::exists(input) || is_a_survey(input)) {
      files.emplace_back(input);
    }
  }
  if (files.empty()) {
    throw InputError("the campaign has no surveys");
  }
  if (std::set(std::from_range, files | std::views::transform(&fs::path::filename)).size() <
      files.size()) {
    throw InputError("two of the surveys have one name, and so would their results");
  }
  return files;
}

std::string verdict_row(const nlohmann::json& summary) {
  return std::format(
      "{},{:.3f},{:.3g},{},{},{}", summary.at("verdict").get<std::string>(),
      summary.at("chi2").get<double>(), summary.at("rms_percent").get<double>(),
      summary.at("readings").get<int>(), summary.at("readings_used").get<int>(),
      as_cell(joined(summary.at("verdict_reasons").get<std::vector<std::string>>(), " ")));
}

/// Soundings and closed bodies are left out, and so are lines without a position among others.
Files maps_of(const std::vector<std::filesystem::path>& folders, const Log& log) {
  Remarks unheard;
  std::vector<OpenedResult> results;
  results.reserve(folders.size());
  for (const std::filesystem::path& folder : folders) {
    results.push_back(open_result(folder, {}, unheard));
  }
  const auto leave_out = [&](const auto& has_no_place) {
    for (const OpenedResult& result : results | std::views::filter(has_no_place)) {
      log(Level::warning, result.name + " has no place on the map.");
    }
    std::erase_if(results, has_no_place);
  };
  leave_out([](const OpenedResult& result) {
    return !is_open_ground(result.model) || result.ground().is_layered();
  });
  const auto system_of = [](const OpenedResult& result) {
    return is_unplaced(result) ? "" : result.survey->coordinate_system;
  };
  const std::string system =
      results.empty() ? "" : std::ranges::max(results | std::views::transform(system_of));
  if (!std::ranges::all_of(results, is_unplaced)) {
    leave_out([&](const OpenedResult& result) {
      return is_unplaced(result) || system_of(result) != system;
    });
  }
  Files files;
  if (!results.empty()) {
    files["map.png"] = plot(results, {.shown = Shown::map}, "map.png", unheard);
    if (!system.empty()) {
      files["map.gpkg"] = export_map(results, {}, "map.gpkg", unheard);
    }
  }
  return files;
}

}  // namespace

std::string campaign_job(const Settings& settings, const Watch& watch, const Log& log) {
  const std::filesystem::path folder = settings.directory;
  const std::vector<std::string> own_files{"campaign.csv", "map.png", "map.gpkg"};
  for (const std::string& name : own_files) {
    require_replaceable(folder / name, settings.output.overwrite || settings.resumes);
  }
  std::string table = "file,verdict,chi2,rms_percent,readings,readings_used,reasons\n";
  std::vector<std::filesystem::path> finished;
  std::string system = settings.reading.coordinate_system;  // the first GPS table decides for all
  for (const std::filesystem::path& file : surveys_of(settings)) {
    const std::string name = file.filename();
    Settings own = settings;
    own.data.files = {file};
    own.reading.coordinate_system = system;
    own.directory = folder / (name + "-result");
    std::string row;
    try {
      Run run(own, [](Level, const std::string&) {});
      inversion_job(run, watch);
      const auto summary =
          nlohmann::json::parse(read_text(std::filesystem::path(own.directory) / summary_file));
      system = summary.value("coordinate_system", system);
      row = verdict_row(summary);
      finished.emplace_back(own.directory);
      log(Level::progress, std::format("{}: {}.", name, row.substr(0, row.find(','))));
    } catch (const std::exception& error) {
      row = "failed,,,,," + as_cell(error.what());
      log(Level::warning, std::format("{} failed: {}.", name, error.what()));
    }
    table += as_cell(name) + ',' + row + '\n';
    if (watch.should_stop && watch.should_stop()) {
      log(Level::warning, "The campaign was interrupted; --resume goes on with it.");
      break;
    }
  }
  if (finished.empty()) {
    throw InputError("none of the surveys could be inverted");
  }
  replace_files(folder, {{own_files[0], table}}, own_files, own_files[0]);
  if (const Files maps = maps_of(finished, log); !maps.empty()) {
    replace_files(folder, maps, {}, own_files[1]);
  }
  return table;
}

}  // namespace ohmlens
