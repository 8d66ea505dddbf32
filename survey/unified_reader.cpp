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

/// A number alone, or before words as in "21 electrodes".
bool is_count(const TextTable& table) {
  return table.starts_with_number() &&
         (table.fields().size() == 1 || !parse_number(table.fields()[1].substr(0, 2)));
}

bool names_positions(const Columns& columns) {
  return columns.n_leading_coordinates() >= std::min<std::size_t>(2, columns.size()) &&
         columns.has(x);
}

/// Prose such as "with a 5 m cable" does not.
bool names_readings(const Columns& columns) {
  return columns.has(a) && columns.has(m) && (columns.n_named() > 2 || columns.size() == 2);
}

Position read_position(const Columns& columns, TextTable& table) {
  const auto read = [&](Quantity axis) {
    return columns.has(axis) ? columns.read(axis, table) : 0.0;
  };
  Position position(read(x), read(y), read(z) - read(depth));
  if (!(position.array().abs() < max_coordinate).all()) {
    table.fail(fmt::format("a coordinate must be finite and below {:g} m", max_coordinate));
  }
  return position;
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

/// Each section is a count, perhaps a header above or below it, and that many rows.
class Reader {
 public:
  Reader(const std::string& file, std::string_view text) : table_(file, text) {
    survey_.file = file;
    survey_.format = "unified";
  }

  Survey read() {
    read_electrodes();
    read_readings();
    if (is_count(table_)) {
      read_section(
          "topography points", max_readings, [&] { return position_columns(); },
          [&](const Columns& columns) {
            survey_.topography.push_back(read_position(columns, table_));
          });
    }
    for (; !table_.fields().empty(); next_fields()) {
      if (table_.starts_with_number() && !(is_count(table_) && table_.number(0) == 0)) {
        table_.fail("numbers follow the end of the survey");
      }
    }
    if (survey_.readings.empty()) {
      throw InputError(survey_.file, "the file holds no readings");
    }
    return std::move(survey_);
  }

 private:
  /// Moves to the next row with fields, and keeps the comment lines on the way.
  void next_fields() {
    remarks_.clear();
    while (table_.next_row() && table_.fields().empty()) {
      remarks_.emplace_back(table_.comment());
    }
  }

  /// Moves to the count that stands before the first row of numbers. Titles may precede it, and may
  /// start with a number themselves.
  void find_electrode_count() {
    std::optional<std::pair<TextTable, std::vector<std::string>>> count;
    int n_lone_numbers = 0;
    // After the header "x" the positions are lone numbers too.
    for (next_fields();
         !table_.fields().empty() && (!table_.starts_with_number() || is_count(table_)) &&
         !(count && header(names_positions));
         next_fields()) {
      if (is_count(table_)) {
        count.emplace(table_, remarks_);
        n_lone_numbers += table_.fields().size() == 1 ? 1 : 0;
      }
    }
    if (!count || n_lone_numbers > 2) {
      table_.fail("expected an electrode count and positions");
    }
    std::tie(table_, remarks_) = *count;
  }

  void read_electrodes() {
    try {
      find_electrode_count();
      read_section(
          "electrodes", max_electrodes, [&] { return *(electrode_columns_ = position_columns()); },
          [&](const Columns& columns) {
            survey_.electrodes.push_back(read_position(columns, table_));
            survey_.buried = survey_.buried || std::abs(columns.read(depth, table_)) > 0;
          });
    } catch (const InputError& error) {
      if (!survey_.electrodes.empty()) {
        throw;
      }
      throw InputError(
          fmt::format("{} (this version reads only the unified format)", error.what()));
    }
  }

  void read_readings() {
    if (!is_count(table_)) {
      table_.fail("expected the number of readings");
    }
    const int n_electrodes = static_cast<int>(survey_.electrodes.size());
    read_section(
        "readings", max_readings, [&] { return reading_columns(); },
        [&](const Columns& columns) {
          survey_.readings.push_back(read_reading(columns, table_, n_electrodes));
        });
    if (!survey_.readings.empty() && std::ranges::none_of(survey_.readings, &Reading::valid)) {
      std::ranges::for_each(survey_.readings, [](Reading& reading) { reading.valid = true; });
      survey_.notes.emplace_back(
          "The column \"valid\" is zero throughout, so it is taken as unused.");
    }
  }

  /// The table stands on the count, and is left on the first row with fields after the section.
  void read_section(const std::string& name, int max_rows,
                    const std::function<Columns()>& settle_columns,
                    const std::function<void(const Columns&)>& read_row) {
    const int count = table_.whole_number(0, max_rows, "the number of " + name);
    const int count_line = table_.line();
    remarks_.emplace_back(table_.comment());
    while (table_.next_row() && !table_.starts_with_number()) {
      remarks_.push_back(table_.fields().empty()
                             ? std::string(table_.comment())
                             : fmt::format("{}", fmt::join(table_.fields(), " ")));
    }
    std::optional<Columns> columns;
    std::size_t width = 0;
    for (int row = 0; row < count; ++row, next_fields()) {
      if (table_.fields().empty() || (table_.fields().size() == 1 && width > 1)) {
        table_.fail(fmt::format("line {} announces {} {}, but only {} follow", count_line, count,
                                name, row));
      }
      if (row == 0) {
        columns = settle_columns();
        width = table_.fields().size();
      }
      if (table_.fields().size() != width) {
        table_.fail(fmt::format("this row has {} values, but the first of the {} has {}",
                                table_.fields().size(), name, width));
      }
      read_row(*columns);
    }
    if (table_.starts_with_number() && !is_count(table_)) {
      table_.fail(fmt::format("line {} announces {} {}, but more follow", count_line, count, name));
    }
  }

  /// The remark that names the most columns, of those that `is_header` accepts.
  std::optional<Columns> header(bool (*is_header)(const Columns&)) const {
    std::optional<Columns> best;
    for (const std::string& remark : remarks_) {
      if (const Columns columns(remark);
          is_header(columns) && (!best || columns.n_named() >= best->n_named())) {
        best = columns;
      }
    }
    return best;
  }

  /// Ignoring a remark that was meant to name the columns or their units would misread them.
  void refuse_misunderstood_remarks(bool has_header, std::string_view example) const {
    for (const std::string& remark : remarks_) {
      const Columns columns(remark);
      if (is_row_of_units(remark) ||
          (!has_header && columns.n_named() > 0 && columns.size() == table_.fields().size())) {
        table_.fail(fmt::format("cannot make out the header {:?}; write one line such as \"{}\"",
                                remark, example));
      }
    }
  }

  void refuse_width(std::size_t n_names) const {
    if (n_names != table_.fields().size()) {
      table_.fail(fmt::format("this row has {} values, but the header names {} columns",
                              table_.fields().size(), n_names));
    }
  }

  Columns position_columns() const {
    const std::size_t width = table_.fields().size();
    std::optional<Columns> columns = header(names_positions);
    refuse_misunderstood_remarks(columns.has_value(), "# x/m z/m");
    if (columns) {
      refuse_width(columns->n_leading_coordinates());
    } else if (width > 3) {
      table_.fail(fmt::format("a position has {} values; expected x z or x y z", width));
    } else if (electrode_columns_ && electrode_columns_->size() == width) {
      columns = electrode_columns_;
    } else {
      columns = Columns(width == 3 ? "x y z" : "x z");
    }
    columns->keep(width, table_);
    return *columns;
  }

  Columns reading_columns() {
    const std::size_t width = table_.fields().size();
    std::optional<Columns> columns = header(names_readings);
    refuse_misunderstood_remarks(columns.has_value(), "# a b m n u/mV i/mA");
    if (columns) {
      refuse_width(columns->size());
    } else if (width < 4 || width > 6) {
      table_.fail(
          fmt::format("a reading has {} values; without a header such as \"# a b m n r\" the "
                      "columns are a b m n rhoa err",
                      width));
    } else {
      const std::string names = width == 4   ? "a b m n"
                                : width == 5 ? "a b m n rhoa"
                                             : "a b m n rhoa err";
      survey_.notes.push_back(
          fmt::format("The readings have no header, so they are taken as {}.", names));
      columns = Columns(names);
    }
    columns->keep(width, table_);
    return *columns;
  }

  TextTable table_;
  Survey survey_;
  std::vector<std::string> remarks_;  // the lines of words around the current count
  std::optional<Columns> electrode_columns_;
};

}  // namespace

Survey parse_unified(const std::string& file, std::string_view text) {
  return Reader(file, text).read();
}

Survey read_unified(const std::filesystem::path& path) {
  return parse_unified(path.string(), read_text(path));
}

}  // namespace ohmlens
