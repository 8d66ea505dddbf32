#include "ohmlens/survey/io/formats/dialects.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <ranges>

#include "ohmlens/survey/spectra.h"

namespace ohmlens {
namespace {

using enum Quantity;

void for_each_row_above(const NamedTable& table, TextTable preamble,
                        const std::function<void(TextTable&)>& visit) {
  while (preamble.next_fields() && preamble.line() < table.rows.line()) {
    visit(preamble);
  }
}

/// Those named STEM1, STEM2 and so on.
std::vector<std::size_t> numbered_columns(const Columns& columns, std::string_view stem) {
  std::vector<std::size_t> found;
  while (const auto column = columns.named(std::format("{}{}", stem, found.size() + 1))) {
    found.push_back(*column);
  }
  return found;
}

/// NaN unless the row has a number there.
double cell_at(const TextTable& rows, std::size_t column) {
  return column < rows.fields().size() ? parse_cell(rows.fields()[column]).value_or(missing)
                                       : missing;
}

Dialect syscal(Columns& columns) {
  columns.define("rho", apparent_resistivity);
  columns.define("m", polarization, "mv/v");
  for (const char* name : {"vp", "vmn"}) {
    columns.define(name, voltage, "mv");
  }
  for (const char* name : {"in", "iab"}) {
    columns.define(name, current, "ma");
  }
  return {.format = "syscal",
          .complete = [values = numbered_columns(columns, "m"),
                       widths = numbered_columns(columns, "tm"),
                       delay = columns.named("mdly")](TextTable& rows, Reading& reading) {
            Decay decay(delay ? 1e-3 * cell_at(rows, *delay) : 0);
            for (const auto& [value, width] : std::views::zip(values, widths)) {
              decay.add(1e-3 * cell_at(rows, width), cell_at(rows, value));
            }
            decay.attach_to(reading);
          }};
}

Dialect amp(NamedTable& table, const TextTable& preamble) {
  Dialect dialect;
  double spacing = 1;
  bool has_indices = false;
  for_each_row_above(table, preamble, [&](TextTable& row) {
    const std::size_t size = row.fields().size();
    if (row.mentions("header/data") && size >= 5) {
      dialect.n_readings = row.number(3);
      if (row.number(4) != 0) {
        table.rows.fail(
            "topography rows in an AMP file are not supported; remove them, and give them "
            "with --topography");
      }
    } else if (row.mentions("smallest electrode spacing") && size >= 4) {
      spacing = row.number(3);
    } else if (row.mentions("ordinate type")) {
      has_indices = row.mentions("index");
    }
  });
  if (!std::isnan(dialect.n_readings) || table.columns.named("tx")) {
    dialect.format = "abem-amp";
    dialect.length_unit = has_indices ? spacing : 1;
    table.columns.define("error", scatter);
  }
  return dialect;
}

/// The numbers after the colon of a row, in whose last one a unit may touch the digits.
std::vector<double> numbers_after_colon(const TextTable& row) {
  std::vector<double> numbers;
  std::string rest(row.text().substr(row.text().find(':') + 1));
  std::ranges::replace_if(rest, [](char c) { return c > '9' || c == '\t'; }, ' ');
  for (const auto word : std::views::split(rest, ' ')) {
    if (const std::optional<double> number = parse_cell(std::string_view(word))) {
      numbers.push_back(*number);
    }
  }
  return numbers;
}

Dialect ares(NamedTable& table, const TextTable& preamble) {
  Dialect dialect{.format = "ares", .counts_from_zero = true, .polarization_unit = "mV/V"};
  std::vector<double> widths;
  for_each_row_above(table, preamble, [&](TextTable& row) {
    const std::string key = joined(words_of(row.text().substr(0, row.text().find(':'))), " ");
    const std::vector<double> numbers = numbers_after_colon(row);
    if ((key == "distance" || key == "electrode distance") && !numbers.empty()) {
      dialect.spacing = numbers[0];
    } else if (key == "ip windows" || key == "ip-windows") {
      widths = numbers;
    }
  });
  table.columns.define("stdev", scatter);
  dialect.complete = [widths, values = numbered_columns(table.columns, "ip")](TextTable& rows,
                                                                              Reading& reading) {
    constexpr double per_cent = 10;  // in mV/V
    Decay decay(0);
    for (const auto& [value, width] : std::views::zip(values, widths)) {
      decay.add(1e-3 * width, per_cent * cell_at(rows, value));
    }
    decay.attach_to(reading);
  };
  return dialect;
}

Dialect prime(Columns& columns) {
  for (const auto& [name, quantity, unit] : {std::tuple("ptc1no", a, ""),
                                             {"ptc2no", b, ""},
                                             {"ptp1no", m, ""},
                                             {"ptp2no", n, ""},
                                             {"ptcalcres", resistance, "ohm"},
                                             {"ptcalcreserror", scatter, "permille"},
                                             {"ptmeascurrentmag", current, "ma"}}) {
    columns.define(name, quantity, unit);
  }
  return {.format = "prime",
          .complete = [code = columns.named("pterrorcode")](TextTable& rows, Reading& reading) {
            reading.valid = !code || *code >= rows.fields().size() ||
                            rows.fields()[*code].find_first_not_of("0xX") == std::string_view::npos;
          }};
}

/// Its preamble is a table of one row.
Dialect tigre(const NamedTable& table, const TextTable& preamble) {
  Dialect dialect{.format = "tigre"};
  std::optional<std::size_t> of_spacing;
  for_each_row_above(table, preamble, [&](TextTable row) {
    row.delimit_by(',');
    if (of_spacing && !dialect.spacing) {
      dialect.spacing = row.number(*of_spacing);
    }
    of_spacing = Columns({row.fields().begin(), row.fields().end()}).named("spacing");
  });
  return dialect;
}

/// Of a table that no instrument wrote.
void settle_bare_names(NamedTable& table) {
  Columns& columns = table.columns;
  if (const auto rho = columns.named("rho"); rho && columns.heading(*rho).unit.empty()) {
    if (!columns.has(voltage) && !columns.named("r") && !columns.has(apparent_resistivity)) {
      table.rows.fail(
          R"("rho" may mean resistance or resistivity; set Data/Columns to "rho = r" or "rho = rhoa")");
    }
    columns.define("rho", other);
  }
}

}  // namespace

bool is_header_of_prime(const Columns& columns) {
  return columns.named("ptc1no") && columns.named("ptcalcres");
}

Dialect dialect_of(NamedTable& table, const TextTable& preamble) {
  Columns& columns = table.columns;
  if (Dialect dialect = amp(table, preamble); dialect.format != "table") {
    return dialect;
  }
  if (columns.named("spa1") ||
      (columns.has(xa) && (columns.named("vmn") || columns.named("elarray")))) {
    return syscal(columns);
  }
  if (const auto first = columns.named("c1"); first && columns.heading(*first).unit == "el") {
    return ares(table, preamble);
  }
  if (is_header_of_prime(columns)) {
    return prime(columns);
  }
  if (columns.named("nfactor") && columns.named("cycles")) {
    columns.define("error", scatter);
    return tigre(table, preamble);
  }
  settle_bare_names(table);
  table.ends_at_rule = columns.named("measid") || columns.named("dpid");
  return {.format = table.ends_at_rule ? "terrameter-ls" : "table"};
}

}  // namespace ohmlens
