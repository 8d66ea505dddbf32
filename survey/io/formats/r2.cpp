
#include <algorithm>
#include <cmath>
#include <format>

#include "ohmlens/base/statistics.h"
#include "ohmlens/survey/io/formats/columns.h"
#include "ohmlens/survey/io/formats/electrode_registry.h"
#include "ohmlens/survey/io/formats/readers.h"

namespace ohmlens {
namespace {

constexpr int largest_label = 1'000'000'000;

/// R3t writes two integers for each electrode, so it has nine at the front.
bool has_strings(TextTable table) {
  constexpr int n_rows_judged = 20;  // so many resistances of R2 are not all whole numbers
  for (int row = 0; row < n_rows_judged && !table.fields().empty(); ++row, table.next_numbers()) {
    for (std::size_t field = 0; field < 9; ++field) {
      if (field >= table.n_numbers() && row == 0) {
        return false;
      }
      if (const double value = field < table.n_numbers() ? table.number(field) : 0;
          value < 0 || value != std::floor(value)) {
        return false;
      }
    }
  }
  return true;
}

/// Of the columns after the resistance. R2 writes an error, a forward model's apparent resistivity
/// or the baseline of a difference inversion; cR2 writes a phase.
std::vector<std::string> names_of_values(TextTable table, std::size_t first, std::size_t count) {
  constexpr int n_rows_judged = 2000;
  constexpr double negative_share = 0.2;  // of phases; errors and resistivities are never negative
  constexpr double largest_error = 0.3;   // in the median, over the resistance
  constexpr double largest_change = 0.4;  // since a baseline, in log and in three readings of four
  constexpr double half_turn = 3141.6;    // mrad
  constexpr double largest_phase = 100;
  if (count != 2 && count != 3) {
    return {"r/ohm", "phase/mrad", "err/ohm", "iperr"};
  }
  std::vector<double> values;
  std::vector<double> shares;
  std::vector<double> changes;
  for (int row = 0; row < n_rows_judged && table.n_numbers() >= first + count;
       ++row, table.next_numbers()) {
    if (const double share = table.number(first + 1) / table.number(first); std::isfinite(share)) {
      values.push_back(table.number(first + 1));
      shares.push_back(std::abs(share));
      changes.push_back(share > 0 ? std::abs(std::log(share)) : infinity);
    }
  }
  if (quantile(changes, 0.75) < largest_change) {
    return {"r/ohm", "baseline", "err/ohm"};
  }
  if (count == 3 || quantile(values, negative_share) < 0 ||
      std::abs(median(values) - half_turn) < largest_phase) {
    return {"r/ohm", "phase/mrad", "-"};
  }
  return {"r/ohm", median(shares) < largest_error ? "err/ohm" : "resistivity of a forward model"};
}

Columns value_columns(const TextTable& table, std::size_t first, const ReadOptions& options,
                      Survey& survey) {
  const std::size_t count = table.n_numbers() - first;
  const ColumnNames given(options.columns);
  if (given.is_given() && given.in_order().size() != count) {
    table.fail(std::format("Data/Columns must name the {} values after the electrodes", count));
  }
  std::vector names = given.is_given() ? given.in_order() : names_of_values(table, first, count);
  names.resize(count);
  if (!given.is_given() && (count == 2 || count == 3)) {
    survey.notes.push_back(
        std::format("By their sizes, the values are taken as {}. Data/Columns changes that.",
                    joined(names, ", ")));
  }
  names.insert(names.begin(), first, "");
  Columns columns(names);
  columns.keep(names.size(), [](Quantity kind) { return kind > Quantity::n; }, table);
  note_columns(survey, 1, first - 1, "electrodes M, N, A, B");
  survey.columns.append_range(columns.uses());
  survey.polarization_unit = columns.unit_of_polarization();
  return columns;
}

}  // namespace

Survey read_r2(TextTable table, const ReadOptions& options) {
  table.next_numbers();
  const int count_line = table.line();
  std::optional<int> count;
  if (table.n_numbers() == 1) {
    count = table.whole_number(0, max_readings, "the number of readings");
    table.next_numbers();
  }
  const std::size_t width = table.n_numbers();
  const std::size_t step = has_strings(table) ? 2 : 1;
  const std::size_t first_value = 1 + 4 * step;
  if (width < first_value + (count ? 0 : 1) || width > first_value + 4) {
    table.fail(std::format("a reading of R2 or R3t cannot have {} values", width));
  }
  Survey survey;
  survey.format = step == 1 ? "r2" : "r3t";
  const Columns columns = value_columns(table, first_value, options, survey);
  ElectrodeRegistry registry;
  const auto read_row = [&] {
    table.expect_numbers(width, "the first reading");
    table.whole_number(0, largest_label, "the number of the reading");
    const auto electrode = [&](std::size_t place) {
      const std::size_t field = (place + 1) * step;
      return registry.labelled(
          {step == 1 ? 0 : table.whole_number(field - 1, largest_label, "a string's number"),
           table.whole_number(field, largest_label, "an electrode's number")},
          table);
    };
    Reading reading = columns.read_values(table);
    reading.electrodes = {electrode(2), electrode(3), electrode(0), electrode(1)};
    add_reading(survey, reading, table);
  };
  if (count) {
    table.read_rows(*count, count_line, "readings", read_row);
    if (table.starts_with_number()) {
      table.fail(std::format("line {} announces {} readings, but more follow", count_line, *count));
    }
  }
  for (; !count && !table.fields().empty(); table.next_numbers()) {
    read_row();
  }
  registry.hand_over(survey);
  return survey;
}

}  // namespace ohmlens
