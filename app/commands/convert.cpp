#include <print>

#include "ohmlens/app/commands/commands.h"
#include "ohmlens/app/input/input.h"
#include "ohmlens/base/input_error.h"
#include "ohmlens/survey/io/conversion.h"
#include "ohmlens/survey/io/formats/writers.h"
#include "ohmlens/survey/io/load.h"

namespace ohmlens {
namespace {

namespace fs = std::filesystem;

void refuse_to_convert_into(const fs::path& file, const Settings& settings) {
  std::vector<std::string> inputs = settings.data.files;
  inputs.insert(inputs.end(), {settings.data.electrodes, settings.data.topography});
  std::error_code ignored;
  for (const std::string& input : inputs) {
    if (fs::equivalent(input, file, ignored)) {
      throw InputError(file, "this is an input of the conversion; choose another name");
    }
  }
  require_replaceable(file, settings.output.overwrite);
}

}  // namespace

Conversion convert(const Settings& settings, const std::string& output, std::string format) {
  const std::array suffixes{electrodes_suffix, topography_suffix, ""};
  for (const char* suffix : suffixes) {
    refuse_to_convert_into(output + suffix, settings);
  }
  Survey survey = survey_of(settings);
  if (!survey.sites.empty()) {
    throw InputError(survey.file, "the table holds several soundings; choose one with Data/Site");
  }
  supply_factors(survey, settings.problem.geometry);
  apply_screening(survey, with_geometry_files(settings).data);
  for (const std::string& part : survey.sources) {
    if (std::error_code ignored; fs::equivalent(part, output, ignored)) {
      throw InputError(output, "this is an input of the conversion; choose another name");
    }
  }
  if (!survey.has_values() && !survey.has(&Reading::polarization)) {
    survey.warnings.emplace_back("The readings have no values; `ohmlens info` shows the columns.");
  }
  format = format.empty() ? format_for(output, survey) : format;
  WrittenSurvey written = write_survey(survey, format);
  Files files;
  std::vector<std::string> names;
  for (const char* suffix : suffixes) {
    names.push_back(fs::path(output).filename().string() + suffix);
    if (written.texts.contains(suffix)) {
      files[names.back()] = written.texts.at(suffix);
    }
  }
  replace_files(fs::absolute(output).parent_path(), files, names, names.back());

  written.losses.insert_range(written.losses.begin(), survey.warnings);
  written.notes.insert_range(written.notes.begin(), survey.notes);
  return {std::move(written), format};
}

void convert_command(const Settings& settings, const std::string& output,
                     const std::string& wanted) {
  const auto [written, format] = convert(settings, output, wanted);
  for (const std::string& warning : written.losses) {
    std::print(stderr, "Warning: {}\n", warning);
  }
  if (settings.quiet) {
    return;
  }
  for (const std::string& note : written.notes) {
    std::print(stderr, "{}\n", note);
  }
  std::print("Wrote {} in the {} format.\n", output, format);
  for (const auto& [suffix, text] : written.texts) {
    if (!suffix.empty()) {
      std::print("What it has no place for is in {}{}, which is read along with it.\n", output,
                 suffix);
    }
  }
}

}  // namespace ohmlens
