#include "ohmlens/survey/io/load.h"

#include <filesystem>
#include <format>
#include <fstream>
#include <ranges>

#include "ohmlens/base/input_error.h"
#include "ohmlens/survey/geometry/draping.h"
#include "ohmlens/survey/geometry/projection.h"
#include "ohmlens/survey/io/formats/foreign_formats.h"
#include "ohmlens/survey/io/formats/line_list.h"
#include "ohmlens/survey/io/formats/mat_file.h"
#include "ohmlens/survey/io/formats/readers.h"
#include "ohmlens/survey/io/formats/workbook.h"
#include "ohmlens/survey/io/merge.h"
#include "ohmlens/survey/io/placement.h"
#include "ohmlens/survey/io/terrain_table.h"

namespace ohmlens {
namespace {

namespace fs = std::filesystem;

PointTable read_points(const std::string& file, Survey& survey) {
  survey.sources.push_back(file);
  PointTable table = parse_point_table(file, read_table_text(file));
  if (table.is_in_degrees) {
    std::string& system = survey.coordinate_system;
    system = system.empty() ? utm_zone_of(table.positions[0]) : system;
    try {
      table.positions = projected(table.positions, system);
    } catch (const InputError& error) {
      throw InputError(file, error.what());
    }
    survey.notes.push_back(
        std::format("The latitudes and longitudes of {} are projected onto {}.", file, system));
  }
  return table;
}

/// The first of the files that exists, which the survey then notes.
std::optional<fs::path> companion(Survey& survey, const std::vector<fs::path>& files) {
  for (const fs::path& file : files) {
    if (std::error_code ignored; fs::is_regular_file(file, ignored)) {
      survey.notes.push_back(std::format("{} is read along with the survey.", file.string()));
      return file;
    }
  }
  return std::nullopt;
}

/// CRTomo keeps its mesh beside the readings, or in a folder "grid" beside theirs.
void add_crtomo_positions(Survey& survey) {
  const fs::path folder = fs::path(survey.file).parent_path();
  if (const auto mesh = companion(survey, {folder / "elem.dat", folder / "../grid/elem.dat"})) {
    const fs::path nodes = mesh->parent_path() / "elec.dat";
    const std::array texts{read_text(*mesh), read_text(nodes)};
    PointTable table{nodes, crtomo_electrodes({*mesh, texts[0]}, {nodes, texts[1]})};
    table.is_remote.resize(table.positions.size());
    place_electrodes(survey, std::move(table), false);
    survey.sources.insert(survey.sources.end(), {*mesh, nodes});
  }
}

Survey read_pybert_spectra(const fs::path& file, const ReadOptions& options) {
  const auto beside = [&](const char* extension) {
    return fs::path(file).replace_extension(extension).string();
  };
  if (!fs::exists(beside(".shm"))) {
    throw InputError(file,
                     std::format("pyBERT's spectra need their electrodes, in {}", beside(".shm")));
  }
  Survey survey = parse_survey(beside(".shm"), read_text(beside(".shm")), options);
  survey.sources = {beside(".shm"), beside(".rhoa")};
  const bool has_phases = fs::exists(beside(".phia"));
  const std::array texts{read_text(beside(".rhoa")), has_phases ? read_text(beside(".phia")) : ""};
  std::optional<TextTable> phases;
  if (has_phases) {
    phases.emplace(survey.sources.emplace_back(beside(".phia")), texts[1]);
  }
  add_pybert_spectra(survey, {beside(".rhoa"), texts[0]}, phases);
  return checked(std::move(survey), file, options);
}

Survey read_sheet(const std::string& file, const ReadOptions& options) {
  std::vector<Sheet> sheets = read_workbook(file);
  const auto names = [&] {
    return std::vector(std::from_range, sheets | std::views::transform(&Sheet::name));
  };
  std::optional<std::size_t> chosen = place_among(names(), options.sheet);
  if (options.sheet.empty()) {
    const auto is_no_survey = [&](const Sheet& sheet) {
      return !is_known_format(file, sheet.text, options);
    };
    if (!std::ranges::all_of(sheets, is_no_survey)) {
      std::erase_if(sheets, is_no_survey);
    }
    chosen = sheets.size() == 1 || is_no_survey(sheets[0]) ? std::optional(0) : std::nullopt;
  }
  if (!chosen) {
    throw InputError(file,
                     std::format("set Data/Sheet to one of the sheets: {}", joined(names(), ", ")));
  }
  Survey survey = parse_survey(file, sheets[*chosen].text, options);
  survey.notes.push_back(
      std::format("The survey is that of the sheet {:?}.", sheets[*chosen].name));
  return survey;
}

/// None for a file of plain text.
std::optional<Survey> read_unless_text(const std::string& file, const ReadOptions& options) {
  const std::string opening = opening_of(file);
  if (is_workbook(opening)) {
    return read_sheet(file, options);
  }
  if (!options.sheet.empty()) {
    throw InputError(file, "Data/Sheet applies to workbooks, and this is none");
  }
  if (is_mat_file(file)) {
    throw InputError(file, "a MAT file holds the voltages of a tank, which make no survey");
  }
  if (is_syscal_binary(opening) && fs::file_size(file) <= max_file_bytes) {
    const std::string bytes(std::istreambuf_iterator(std::ifstream(file, std::ios::binary).rdbuf()),
                            {});
    return checked(read_syscal_binary(file, bytes, options), file, options);
  }
  if (const fs::path extension = fs::path(file).extension();
      extension == ".rhoa" || extension == ".phia") {
    return read_pybert_spectra(file, options);
  }
  refuse_foreign_format(file, opening);
  return std::nullopt;
}

/// With the side tables that lie beside its file. The first in degrees decides the source's map.
Survey completed(Survey survey, SurveySource& source) {
  survey.coordinate_system = source.reading.coordinate_system;
  const std::string file = survey.sources.emplace_back(survey.file);
  if (source.reading.spacing) {
    space_evenly(survey, *source.reading.spacing);
  } else if (source.electrodes.empty()) {
    if (const auto table = companion(survey, {survey.file + electrodes_suffix})) {
      place_electrodes(survey, read_points(*table, survey), std::nullopt);
    } else if (survey.format == "crtomo") {
      add_crtomo_positions(survey);
    }
  }
  if (survey.format == "res3dinv") {
    drape_area(survey, std::exchange(survey.topography, {}));
  }
  std::vector<fs::path> terrain{file + topography_suffix};
  if (survey.format == "agi-stg" && source.electrodes.empty()) {
    terrain.insert(terrain.end(), {fs::path(file).replace_extension(".trn"),
                                   fs::path(file).replace_extension(".TRN")});
  }
  if (source.topography.empty()) {
    if (const auto table = companion(survey, terrain)) {
      add_terrain(survey, read_points(*table, survey), source.follows_tape);
    }
  }
  source.reading.coordinate_system = survey.coordinate_system;
  return survey;
}

/// Several for a list of lines, unless the file is on one itself.
std::vector<Survey> read_parts(const std::string& file, SurveySource& source,
                               bool is_listed = false) {
  std::vector<Survey> parts;
  if (std::optional survey = read_unless_text(file, source.reading)) {
    parts.push_back(completed(std::move(*survey), source));
    return parts;
  }
  const std::string text = read_text(file);
  for (const PlacedLine& line : parse_line_list(file, is_listed ? "" : std::string_view(text))) {
    parts.push_back(
        std::move(read_parts(fs::path(file).parent_path() / line.file, source, true)[0]));
    lay_along(parts.back(), line.route);
    parts.back().sources.push_back(file);
  }
  if (parts.empty()) {
    parts.push_back(completed(parse_survey(file, text, source.reading), source));
  }
  return parts;
}

}  // namespace

Survey load_survey(SurveySource source) {
  std::string& system = source.reading.coordinate_system;
  if (!system.empty()) {
    check_coordinate_system(system = system_named(system));
  }
  std::vector<Survey> parts;
  for (const std::string& file : source.files) {
    parts.append_range(read_parts(file, source) | std::views::as_rvalue);
  }
  if (source.are_time_steps && parts.size() != source.files.size()) {
    throw InputError("a time step is one survey; convert each list of lines into one file first");
  }
  for (Survey& given : source.given) {
    system = system.empty() ? given.coordinate_system : system;
    parts.push_back(std::move(given));
  }
  if (parts.empty()) {
    throw InputError("no survey is given; name a file, or set Data/File");
  }
  Survey survey = merge(std::move(parts), source.are_time_steps);
  survey.file = source.files.empty() ? survey.file : source.files[0];
  survey.coordinate_system = system;
  if (!source.electrodes.empty()) {
    place_electrodes(survey, read_points(source.electrodes, survey), source.follows_tape);
  }
  if (!source.topography.empty()) {
    add_terrain(survey, read_points(source.topography, survey), source.follows_tape);
  }
  return survey;
}

Survey load_survey(const std::string& file) {
  SurveySource source;
  source.files.push_back(file);
  return load_survey(std::move(source));
}

}  // namespace ohmlens
