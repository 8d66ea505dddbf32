
#include <cmath>
#include <format>

#include "ohmlens/base/text.h"
#include "ohmlens/survey/io/formats/electrode_registry.h"
#include "ohmlens/survey/io/formats/quantities.h"
#include "ohmlens/survey/io/formats/readers.h"

namespace ohmlens {
namespace {

struct StingHeader {
  double n_records = missing;
  double length_unit = 1;
};

/// Leaves the table on the first reading, and delimited as that is.
StingHeader read_sting_header(TextTable& table) {
  StingHeader header;
  while (table.next_fields() && !(table.starts_with_number() && table.fields().size() > 12)) {
    const std::vector<std::string> words = lower_case_words(table.text());
    for (std::size_t i = 0; i + 1 < words.size(); ++i) {
      if (words[i] == "records:") {
        header.n_records = parse_cell(words[i + 1]).value_or(missing);
      } else if (words[i] == "unit:") {
        header.length_unit = scale_of(Quantity::x, words[i + 1]);
        if (std::isnan(header.length_unit)) {
          table.fail(std::format("the unit {:?} is unknown", words[i + 1]));
        }
      }
    }
  }
  for (const char delimiter : {'\t', ';', ',', ' '}) {
    if (std::ranges::count(table.text(), delimiter) >= 12) {
      table.delimit_by(delimiter);
      break;
    }
  }
  return header;
}

/// After "IP:" come the window and the time constant in ms, six windows, and their total in s.
double total_chargeability(TextTable& table, std::size_t field) {
  const auto& fields = table.fields();
  return field + 9 < fields.size() && lower_case(fields[field]) == "ip:" &&
                 parse_cell(fields[field + 9])
             ? 1000 * table.number(field + 9)
             : missing;
}

}  // namespace

Survey read_sting(TextTable table, const ReadOptions& /*options*/) {
  constexpr std::size_t first_position = 9;
  Survey survey;
  survey.format = "agi-stg";
  survey.follows_tape = true;
  survey.polarization_unit = "ms";
  const StingHeader header = read_sting_header(table);
  std::size_t n_coordinates = 0;
  while (n_coordinates < 12 && first_position + n_coordinates < table.fields().size() &&
         parse_cell(table.fields()[first_position + n_coordinates])) {
    ++n_coordinates;
  }
  if (n_coordinates == 0 || n_coordinates % 4 != 0) {
    table.fail("expected 4, 8 or 12 coordinates after the ninth field");
  }
  const std::size_t n_axes = n_coordinates / 4;
  const bool has_items = table.fields().size() > first_position + n_coordinates;
  ElectrodeRegistry registry;
  for (; !table.fields().empty(); table.next_numbers()) {
    if (table.fields().size() < first_position + n_coordinates + (has_items ? 1 : 0)) {
      table.fail("this row is cut short");
    }
    const auto electrode = [&](std::size_t role) {
      Position position = Position::Zero();
      for (std::size_t axis = 0; axis < n_axes; ++axis) {
        position[static_cast<Index>(axis)] = table.number(first_position + role * n_axes + axis);
      }
      return registry.at(header.length_unit * position, table);
    };
    add_reading(survey,
                {.electrodes = {electrode(0), electrode(1), electrode(2), electrode(3)},
                 .resistance = table.number(4),
                 .current = 1e-3 * table.number(6),
                 .scatter = 1e-3 * table.number(5),
                 .polarization = total_chargeability(table, first_position + n_coordinates)},
                table);
  }
  registry.hand_over(survey);
  note_column(survey, 4, Quantity::resistance, "ohm");
  note_column(survey, 5, Quantity::scatter, "tenths of %");
  note_column(survey, 6, Quantity::current, "mA");
  note_columns(survey, first_position, n_coordinates, "positions of A, B, M, N");
  warn_of_count(survey, header.n_records);
  return survey;
}

}  // namespace ohmlens
