#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ohmlens/survey/text_table.h"

namespace ohmlens {

enum class Quantity {
  x,
  y,
  z,
  depth,
  a,
  b,
  m,
  n,
  resistance,
  apparent_resistivity,
  geometric_factor,
  voltage,
  current,
  relative_error,
  absolute_error,
  valid,
  other
};

/// The meaning and unit of each column of a table, from the words of its header.
class Columns {
 public:
  /// Names may have units: `u/mV`, `u(mV)`, `u [mV]` or `u mV`. One unit of length serves all the
  /// coordinates that have none.
  explicit Columns(std::string_view header);

  std::size_t size() const { return columns_.size(); }
  bool has(Quantity quantity) const { return find(quantity).has_value(); }
  std::optional<std::size_t> find(Quantity quantity) const;
  /// How many columns hold a known quantity.
  std::size_t n_named() const;
  /// How many columns at the front are coordinates. Prose may follow them.
  std::size_t n_leading_coordinates() const;
  /// Keeps the first `count` columns, and fails at the table's line on a repeated quantity or an
  /// unknown unit among them.
  void keep(std::size_t count, const TextTable& table);
  /// From the table's current row, in SI units; NaN without such a column.
  double read(Quantity quantity, TextTable& table) const;

 private:
  struct Column {
    std::string word;
    Quantity quantity;
    double scale;  // to SI; NaN for an unknown unit
  };
  std::vector<Column> columns_;
};

/// Whether a line holds only units, some of which are not the default.
bool is_row_of_units(std::string_view line);

}  // namespace ohmlens
