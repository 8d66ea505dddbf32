#include "ohmlens/survey/io/conversion.h"

#include <format>
#include <map>
#include <ranges>

#include "ohmlens/base/input_error.h"
#include "ohmlens/base/text.h"
#include "ohmlens/survey/geometry/distant_poles.h"
#include "ohmlens/survey/geometry/geometric_factor.h"
#include "ohmlens/survey/geometry/site_factors.h"
#include "ohmlens/survey/io/formats/writers.h"
#include "ohmlens/survey/quality/observations.h"
#include "ohmlens/survey/spectra.h"

namespace ohmlens {

namespace {

/// By its electrodes alone, so also without a value.
bool is_filtered(const Reading& reading, const Survey& survey, const Screening& screening) {
  return std::abs(flat_geometric_factor(reading.electrodes, survey.electrodes)) >
             screening.max_factor.value_or(infinity) ||
         screening.excluded_readings.contains(reading.electrodes.all()) ||
         std::ranges::any_of(reading.electrodes.all(), [&](int electrode) {
           return std::ranges::contains(screening.excluded_electrodes, electrode);
         });
}

}  // namespace

std::string format_for(const std::filesystem::path& output, const Survey& survey) {
  const std::string extension = lower_case(output.extension().string());
  if (extension == ".dat") {
    return lower_case(output.filename().string()).starts_with("protocol")    ? "r2"
           : direction_of_line(electrodes_in_use(survey), survey.electrodes) ? "res2dinv"
                                                                             : "unified";
  }
  static const std::map<std::string, std::string> formats{{".ohm", "unified"},  {".shm", "unified"},
                                                          {".data", "unified"}, {".csv", "csv"},
                                                          {".obs", "ubc"},      {".srv", "e4d"}};
  if (!formats.contains(extension)) {
    throw InputError(output, std::format("the extension does not tell the format; use .ohm, .dat, "
                                         ".csv, .obs or .srv, or --format {}",
                                         joined(writable_formats(), "|")));
  }
  return formats.at(extension);
}

void apply_screening(Survey& survey, const Screening& screening) {
  select_frequency(survey, screening.frequency);
  const bool sets_errors = screening.relative_error > 0 || screening.absolute_error;
  if (!sets_errors && !screening.max_error && !screening.max_factor &&
      screening.excluded_electrodes.empty() && screening.excluded_readings.empty()) {
    return;
  }
  if (screening.max_factor) {
    require_positions(survey);
  }
  // The signs and the units are left to whoever reads the new file.
  const Vector factors = flat_geometric_factors(survey);
  const Observations data =
      observations_of(survey, factors.array().isNaN().select(factors, infinity), screening);
  std::vector<Reading> kept;
  for (auto&& [i, reading] : std::views::enumerate(survey.readings)) {
    if (sets_errors) {
      reading.relative_error = missing;
      reading.absolute_error = data.errors[i];
    }
    if (!is_filtered(reading, survey, screening) && data.flaws[i] != Flaw::large_error) {
      kept.push_back(reading);
    }
  }
  if (kept.empty()) {
    throw InputError(survey.file, "the filters leave no reading");
  }
  survey.notes.push_back(std::format("The filters leave out {} of the {} readings.",
                                     survey.readings.size() - kept.size(), survey.readings.size()));
  survey.readings = std::move(kept);
}

void supply_factors(Survey& survey, const GeometryOptions& geometry) {
  if (!survey.has_positions() || !survey.has(&Reading::apparent_resistivity) ||
      survey.has(&Reading::resistance) || survey.has(&Reading::geometric_factor)) {
    return;
  }
  Survey settled = survey;
  const Site site = settle_site(settled, geometry);
  if (site.is_closed()) {
    throw InputError(survey.file,
                     "a closed body's apparent resistivities need their factors k to be converted; "
                     "`invert` writes them to apparent.csv");
  }
  adopt_factors(settled, site, half_space_factors(settled, site));
  survey.readings = std::move(settled.readings);
}

}  // namespace ohmlens
