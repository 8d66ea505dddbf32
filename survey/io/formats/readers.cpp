#include "ohmlens/survey/io/formats/readers.h"

#include <algorithm>
#include <cmath>
#include <format>

#include "ohmlens/base/input_error.h"
#include "ohmlens/survey/io/plausibility/plausibility.h"

namespace ohmlens {

Survey checked(Survey survey, const std::string& file, const ReadOptions& options) {
  survey.file = file;
  if (survey.readings.empty()) {
    throw InputError(file, "the file holds no readings");
  }
  if (!survey.has(&Reading::polarization)) {
    survey.polarization_unit.clear();
  }
  check_plausibility(survey, options);
  return survey;
}

void add_reading(Survey& survey, Reading reading, const TextTable& table) {
  if (survey.readings.size() >= max_readings) {
    table.fail(std::format("the file has more than the limit of {} readings", max_readings));
  }
  if (survey.readings.empty()) {
    survey.file = table.file();
    survey.readings.reserve(std::min<std::size_t>(table.max_rows_left(), max_readings));
  }
  reading.line = table.line();
  survey.readings.push_back(std::move(reading));
}

void note_columns(Survey& survey, std::size_t first, std::size_t count,
                  const std::string& meaning) {
  survey.columns.push_back({count == 1 ? std::format("column {}", first + 1)
                                       : std::format("columns {} to {}", first + 1, first + count),
                            meaning});
}

void note_column(Survey& survey, std::size_t column, Quantity quantity, const std::string& unit) {
  note_columns(survey, column, 1, meaning_of(quantity));
  survey.columns.back().unit = unit;
}

void warn_of_count(Survey& survey, double announced) {
  if (!std::isnan(announced) && announced != static_cast<double>(survey.readings.size())) {
    survey.warnings.push_back(std::format("The header announces {} readings, but the file has {}.",
                                          number_text(announced), survey.readings.size()));
  }
}

}  // namespace ohmlens
