#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "ohmlens/survey/io/formats/quantities.h"
#include "ohmlens/survey/io/formats/text_table.h"
#include "ohmlens/survey/survey.h"

namespace ohmlens {

/// The meaning and unit of each column of a table.
class Columns {
 public:
  /// One unit of length serves all the coordinates that have none.
  explicit Columns(const std::vector<std::string>& headings);
  /// From a line whose names have no blanks, but may be followed by units.
  static Columns of_words(std::string_view line) { return Columns(headings_in(line)); }
  static std::vector<std::string> headings_in(std::string_view line);

  std::size_t size() const { return headings_.size(); }
  bool has(Quantity quantity) const { return find(quantity).has_value(); }
  std::optional<std::size_t> find(Quantity quantity) const {
    return first_[static_cast<std::size_t>(quantity)];
  }
  const Heading& heading(std::size_t column) const { return headings_[column]; }
  /// The column of this plain name.
  std::optional<std::size_t> named(std::string_view name) const;
  /// How many columns hold a known quantity.
  std::size_t n_named() const;
  /// How many columns at the front are coordinates. Prose may follow them.
  std::size_t n_leading_coordinates() const;
  /// Gives the column of this name, if there is one, a format's own meaning and default unit.
  void define(std::string_view name, Quantity quantity, const std::string& unit = "");
  /// Keeps the first `count` columns and ignores the quantities outside the range. Fails at the
  /// table's line on a repeated quantity or an unknown unit among the rest.
  void keep(std::size_t count, const std::function<bool(Quantity)>& is_wanted,
            const TextTable& table);
  /// Of columns that give the same, such as r beside u and i, keeps the first that has a value from
  /// the table's current row on. Programs fill the others with zeros.
  void prefer_filled(const TextTable& table);

  /// From the table's current row, in SI units; NaN without such a column.
  double read(Quantity quantity, TextTable& table) const {
    const std::optional<std::size_t> column = find(quantity);
    return column ? scales_[*column] * table.number(*column) : missing;
  }
  /// 0 or 1, or a word such as true or no. Empty without such a column or cell.
  std::optional<bool> read_flag(Quantity quantity, TextTable& table) const;
  /// All of a reading but its electrodes.
  Reading read_values(TextTable& table) const;
  std::string unit_of_polarization() const;
  /// Without the columns that have neither a name nor a use.
  std::vector<ColumnUse> uses() const;

 private:
  void index();

  std::vector<Heading> headings_;
  std::vector<double> scales_;
  std::array<std::optional<std::size_t>, static_cast<std::size_t>(Quantity::other) + 1> first_;
};

/// What Data/Columns says: the names of all columns in order, or new names for some.
class ColumnNames {
 public:
  /// Throws an InputError for a name that is not known.
  explicit ColumnNames(const std::string& setting = "");

  bool is_given() const { return !in_order_.empty() || !new_names_.empty(); }
  const std::vector<std::string>& in_order() const { return in_order_; }
  std::vector<std::string> renamed(std::vector<std::string> headings) const;
  /// Fails at the table's line if a column that is to be renamed is not among these.
  void require_old_names(const std::vector<std::string>& headings, const TextTable& table) const;

 private:
  std::vector<std::string> in_order_;
  std::vector<std::pair<std::string, std::string>> new_names_;
};

bool is_of_a_reading(Quantity quantity);

/// Whether a line holds only units, some of which are not the default.
bool is_row_of_units(std::string_view line);

}  // namespace ohmlens
