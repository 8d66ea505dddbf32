#include <algorithm>
#include <format>

#include "ohmlens/survey/io/formats/readers.h"

namespace ohmlens {

Survey read_e4d(TextTable table, const ReadOptions& /*options*/) {
  Survey survey;
  survey.format = "e4d";
  survey.numbers_electrodes = true;
  survey.polarization_unit = "mrad";
  const auto read_section = [&](const std::string& name, int limit,
                                const std::function<void()>& visit) {
    table.expect_numbers(1, "the number of " + name);
    const int count = table.whole_number(0, limit, "the number of " + name);
    const int count_line = table.line();
    table.next_numbers();
    table.read_rows(count, count_line, name, visit);
    const int first_further = table.line();
    int n_further = 0;
    for (; !table.fields().empty() && table.n_numbers() != 1; table.next_numbers()) {
      n_further += table.n_numbers() > 4 ? 1 : 0;
    }
    if (n_further > 0) {
      survey.doubts.push_back(survey.warnings.emplace_back(std::format(
          "Line {} announces {} {}, so the {} further ones from line {} on are left out, as E4D "
          "does. To use them, raise that number to {}.",
          count_line, count, name, n_further, first_further, count + n_further)));
    }
  };

  table.next_numbers();
  read_section("electrodes", max_electrodes, [&] {
    table.expect_numbers(5, "an electrode");
    if (table.number(0) != static_cast<double>(survey.electrodes.size() + 1)) {
      table.fail(std::format("expected electrode {}", survey.electrodes.size() + 1));
    }
    survey.electrodes.emplace_back(table.coordinate(1), table.coordinate(2), table.coordinate(3));
    survey.buried.push_back(table.number(4) != 1);
  });
  std::size_t width = 0;
  read_section("readings", max_readings, [&] {
    width = width > 0 ? width : table.n_numbers() > 7 ? 9 : 7;
    table.expect_numbers(width, "a reading");
    const auto electrode = [&](int field) {
      return table.whole_number(field, static_cast<int>(survey.electrodes.size()), "an electrode") -
             1;
    };
    add_reading(survey,
                {.electrodes = {electrode(1), electrode(2), electrode(3), electrode(4)},
                 .resistance = table.number(5),
                 .absolute_error = table.number(6),
                 .polarization = width == 9 ? 1000 * table.number(7) : missing,
                 .polarization_error = width == 9 ? 1000 * table.number(8) : missing},
                table);
  });
  // E4D gives no weight to a reading without a positive deviation. A file with none states no
  // errors.
  const auto has_weight = [](const Reading& reading) { return reading.absolute_error > 0; };
  const bool has_errors = std::ranges::any_of(survey.readings, has_weight);
  for (Reading& reading : survey.readings) {
    reading.valid = has_weight(reading) || !has_errors;
    reading.absolute_error = has_weight(reading) ? reading.absolute_error : missing;
  }
  note_columns(survey, 1, 4, "electrodes A, B, M, N");
  note_column(survey, 5, Quantity::resistance, "ohm");
  note_column(survey, 6, Quantity::absolute_error, "ohm");
  if (width == 9) {
    note_column(survey, 7, Quantity::polarization, "rad");
    note_column(survey, 8, Quantity::polarization_error, "rad");
  }
  return survey;
}

}  // namespace ohmlens
