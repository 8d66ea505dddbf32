#pragma once

#include "ohmlens/survey/io/formats/named_table.h"

namespace ohmlens {

/// What an instrument's table means beyond the usual names of its columns.
struct Dialect {
  std::string format = "table";
  double n_readings = missing;    // that the preamble announces
  double length_unit = 1;         // of the positions, in m
  std::optional<double> spacing;  // of numbered electrodes, in m
  bool counts_from_zero = false;
  std::string polarization_unit;  // if no column gives it
  /// Adds what the table's current row holds in other columns.
  std::function<void(TextTable&, Reading&)> complete = [](TextTable&, Reading&) {};
};

/// Whether these are the columns of a BGS PRIME, which has none of the usual names.
bool is_header_of_prime(const Columns& columns);

/// Tells the instrument by the table's columns, and gives those their meanings. `preamble` stands
/// at the top of the text.
Dialect dialect_of(NamedTable& table, const TextTable& preamble);

}  // namespace ohmlens
