#include <algorithm>
#include <cmath>

#include "ohmlens/survey/io/formats/electrode_registry.h"
#include "ohmlens/survey/io/formats/readers.h"

namespace ohmlens {
namespace {

/// Positions lie about the centre of the spread; the 3D variant counts from 1 instead.
bool has_numbers_for_positions(const std::vector<Position>& electrodes) {
  const auto is_number = [](const Position& p) { return p.x() >= 1 && p.x() == std::floor(p.x()); };
  return electrodes.size() > 1 && std::ranges::all_of(electrodes, is_number) &&
         electrodes[1].x() == electrodes[0].x() + 1;
}

}  // namespace

Survey read_lund(TextTable table, const ReadOptions& /*options*/) {
  Survey survey;
  survey.format = "abem-lund";
  survey.follows_tape = true;
  double count = missing;
  while (table.next_numbers() && table.n_numbers() < 5) {
    count = table.n_numbers() == 2 ? table.number(0) : count;
  }
  const std::size_t width = table.n_numbers();
  ElectrodeRegistry registry;
  for (; !table.fields().empty(); table.next_numbers()) {
    if (table.n_numbers() == 1) {
      table.fail("this row is cut short, or starts a further station, which is not supported");
    }
    table.expect_numbers(width, "the first reading");
    const auto electrode = [&](int field) {
      return registry.at({table.number(field), 0, 0}, table);
    };
    add_reading(survey,
                {.electrodes = {electrode(0), electrode(1), electrode(2), electrode(3)},
                 .resistance = table.number(4),
                 .scatter = width > 5 ? 0.01 * table.number(5) : missing},
                table);
  }
  registry.hand_over(survey);
  note_columns(survey, 0, 4, "x of A, B, M, N");
  note_column(survey, 4, Quantity::resistance, "ohm");
  note_column(survey, 5, Quantity::scatter, "%");
  warn_of_count(survey, count);
  if (has_numbers_for_positions(survey.electrodes)) {
    for (const Position& electrode : survey.electrodes) {
      survey.labels.emplace_back(0, electrode.x());
    }
  }
  return survey;
}

}  // namespace ohmlens
