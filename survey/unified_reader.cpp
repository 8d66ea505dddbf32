#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "ohmlens/base/input_error.h"
#include "ohmlens/survey/columns.h"
#include "ohmlens/survey/unified.h"

namespace ohmlens {
namespace {

using enum Quantity;

constexpr double max_coordinate = 1e9;

/// A count, an optional header, and that many rows.
struct Section {
  std::string name;  // plural
  int max_rows;
  std::function<bool(const Columns&)> is_header;
  /// Settles the columns from the header, if any, and the table's first row.
  std::function<Columns(const std::optional<Columns>&, const TextTable&)> columns_of;
  std::function<void(const Columns&, TextTable&)> read_row;
};

bool next_fields(TextTable& table) {
  while (table.next_row() && table.fields().empty()) {
  }
  return !table.fields().empty();
}

/// A number alone, or before words as in "21 electrodes".
bool is_count(const TextTable& table) {
  return table.starts_with_number() &&
         (table.fields().size() == 1 || !parse_number(table.fields()[1].substr(0, 2)));
}

/// The table stands on the count, and is left on the first row with fields after the section.
void read_section(TextTable& table, const Section& section) {
  const int count = table.whole_number(0, section.max_rows, "the number of " + section.name);
  const int count_line = table.line();
  std::optional<Columns> header;
  const auto accept_header = [&](const std::string& text) {
    const Columns columns(lower_case_words(text));
    if (section.is_header(columns)) {
      header = columns;
    }
    return section.is_header(columns);
  };
  accept_header(std::string(table.comment()));
  while (table.next_row() && !table.starts_with_number()) {
    if (table.fields().empty()) {
      accept_header(std::string(table.comment()));
    } else if (!accept_header(fmt::format("{}", fmt::join(table.fields(), " ")))) {
      break;
    }
  }
  std::optional<Columns> columns;
  std::size_t width = 0;
  for (int row = 0; row < count; ++row, next_fields(table)) {
    if (table.fields().empty() || (table.fields().size() == 1 && width > 1)) {
      table.fail(fmt::format("line {} announces {} {}, but only {} follow", count_line, count,
                             section.name, row));
    }
    if (row == 0) {
      columns = section.columns_of(header, table);
      width = table.fields().size();
    }
    if (table.fields().size() != width) {
      table.fail(fmt::format("this row has {} values, but the first of the {} has {}",
                             table.fields().size(), section.name, width));
    }
    section.read_row(*columns, table);
  }
  if (!table.fields().empty() && table.starts_with_number() && !is_count(table)) {
    table.fail(
        fmt::format("line {} announces {} {}, but more follow", count_line, count, section.name));
  }
}

Columns position_columns(const std::optional<Columns>& header, const TextTable& table) {
  const std::size_t width = table.fields().size();
  if (!header && width > 3) {
    table.fail(fmt::format("a position has {} values; expected x z or x y z", width));
  }
  Columns columns = header.value_or(Columns(lower_case_words(width == 3 ? "x y z" : "x z")));
  if (header && header->n_leading_coordinates() != width) {
    table.fail(fmt::format("this row has {} values, but the header names {} coordinates", width,
                           header->n_leading_coordinates()));
  }
  columns.keep(width, table);
  return columns;
}

Section positions_section(const std::string& name, int max_rows, std::vector<Position>& positions,
                          bool& buried) {
  return {
      name, max_rows,
      [](const Columns& columns) {
        return columns.n_leading_coordinates() > std::size_t{columns.size() > 1};
      },
      position_columns,
      [&](const Columns& columns, TextTable& table) {
        const auto read = [&](Quantity axis) {
          return columns.has(axis) ? columns.read(axis, table) : 0.0;
        };
        const Position position(read(x), read(y), read(z) - read(depth));
        if (!(position.array().abs() < max_coordinate).all()) {
          table.fail(fmt::format("a coordinate must be finite and below {:g} m", max_coordinate));
        }
        buried = buried || read(depth) != 0;
        positions.push_back(position);
      }};
}

Columns reading_columns(const std::optional<Columns>& header, const TextTable& table) {
  const std::size_t width = table.fields().size();
  if (!header && (width < 4 || width > 6)) {
    table.fail(
        fmt::format("a reading has {} values; without a header such as \"# a b m n r\" the "
                    "columns are a b m n rhoa err",
                    width));
  }
  Columns columns = header.value_or(Columns(lower_case_words("a b m n rhoa err")));
  if (columns.size() >= width) {
    columns.keep(width, table);
  }
  // Prose may follow the names, but the name of a quantity needs its column.
  const bool lacks_column = header && header->n_named() > columns.n_named();
  if (columns.size() < width || lacks_column) {
    table.fail(fmt::format("this row has {} values, but the header names {} columns", width,
                           header->size()));
  }
  return columns;
}

Reading read_reading(const Columns& columns, TextTable& table, int n_electrodes) {
  const auto electrode = [&](Quantity role, std::string_view name) {
    const std::optional<std::size_t> index = columns.find(role);
    return index ? table.whole_number(*index, n_electrodes, name) - 1 : remote;
  };
  // Programs fill the columns that they do not use with zeros.
  const auto given = [&](Quantity quantity) {
    const double value = columns.read(quantity, table);
    return value == 0 ? missing : value;
  };
  Reading reading{.electrodes = {electrode(a, "electrode a"), electrode(b, "electrode b"),
                                 electrode(m, "electrode m"), electrode(n, "electrode n")},
                  .resistance = given(resistance),
                  .apparent_resistivity = given(apparent_resistivity),
                  .geometric_factor = given(geometric_factor),
                  .current = given(current),
                  .relative_error = given(relative_error),
                  .absolute_error = given(absolute_error),
                  .valid = columns.read(valid, table) != 0,
                  .line = table.line()};
  if (std::isnan(reading.resistance)) {
    reading.resistance = given(voltage) / reading.current;
  }
  return reading;
}

/// Moves to the count that stands before the first row of numbers. Titles may precede it, and may
/// start with a number themselves.
void find_electrode_count(TextTable& table) {
  std::optional<TextTable> count;
  int n_lone_numbers = 0;
  while (table.next_row() && (!table.starts_with_number() || is_count(table))) {
    if (is_count(table)) {
      count = table;
      n_lone_numbers += table.fields().size() == 1 ? 1 : 0;
    } else if (count && lower_case_words(table.comment()) == std::vector<std::string>{"x"}) {
      break;  // the positions will be lone numbers
    }
  }
  if (!count || n_lone_numbers > 2) {
    table.fail(
        "expected an electrode count and positions; this version reads only the unified format");
  }
  table = *count;
}

}  // namespace

Survey parse_unified(const std::string& file, std::string_view text) {
  Survey survey{.file = file, .format = "unified"};
  TextTable table(file, text);
  find_electrode_count(table);
  read_section(table,
               positions_section("electrodes", max_electrodes, survey.electrodes, survey.buried));
  if (!is_count(table)) {
    table.fail("expected the number of readings");
  }
  read_section(table, {"readings", max_readings,
                       [](const Columns& columns) { return columns.has(a) && columns.has(m); },
                       reading_columns,
                       [&](const Columns& columns, TextTable& rows) {
                         survey.readings.push_back(read_reading(
                             columns, rows, static_cast<int>(survey.electrodes.size())));
                       }});
  if (is_count(table)) {
    bool ignored = false;
    read_section(table,
                 positions_section("topography points", max_readings, survey.topography, ignored));
  }
  for (; !table.fields().empty(); next_fields(table)) {
    if (table.starts_with_number() && !(is_count(table) && table.number(0) == 0)) {
      table.fail("numbers follow the end of the survey");
    }
  }
  if (survey.readings.empty()) {
    throw InputError(file, "the file holds no readings");
  }
  if (std::ranges::none_of(survey.readings, &Reading::valid)) {  // an unused column of zeros
    std::ranges::for_each(survey.readings, [](Reading& reading) { reading.valid = true; });
  }
  return survey;
}

Survey read_unified(const std::filesystem::path& path) {
  return parse_unified(path.string(), read_text(path));
}

}  // namespace ohmlens
