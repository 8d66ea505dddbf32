
#include <algorithm>
#include <cmath>
#include <format>
#include <functional>

#include "ohmlens/base/input_error.h"
#include "ohmlens/base/text.h"
#include "ohmlens/survey/io/formats/columns.h"
#include "ohmlens/survey/io/formats/readers.h"
#include "ohmlens/survey/io/plausibility/plausibility.h"

namespace ohmlens {
namespace {

using enum Quantity;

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
  Position position(read(x), read(y),
                    read(z) - (columns.has(z) ? std::abs(read(depth)) : read(depth)));
  if (!(position.array().abs() < max_coordinate).all()) {
    table.fail(std::format("a coordinate must be finite and below {:g} m", max_coordinate));
  }
  return position;
}

/// With the file's own numbers for its electrodes.
Reading read_reading(const Columns& columns, TextTable& table, int n_electrodes) {
  const auto electrode = [&](Quantity role, std::string_view name) {
    const std::optional<std::size_t> index = columns.find(role);
    return !index || table.number(*index) == -1 ? -1
                                                : table.whole_number(*index, n_electrodes, name);
  };
  Reading reading = columns.read_values(table);
  reading.electrodes = {electrode(a, "electrode a"), electrode(b, "electrode b"),
                        electrode(m, "electrode m"), electrode(n, "electrode n")};
  return reading;
}

/// Each section is a count, perhaps a header above or below it, and that many rows.
class Unified {
 public:
  Unified(TextTable table, const ReadOptions& options)
      : table_(std::move(table)), options_(options) {
    survey_.format = "unified";
    survey_.numbers_electrodes = true;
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
    if (survey_.topography.empty() && std::ranges::all_of(survey_.buried, std::identity())) {
      survey_.topography = ground_;
    }
    for (; !table_.fields().empty(); next_fields()) {
      if (table_.starts_with_number() && !(is_count(table_) && table_.number(0) == 0)) {
        table_.fail("numbers follow the end of the survey");
      }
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

  void read_electrodes() {
    do {
      next_fields();
      for (const std::string& remark : remarks_) {
        if (const auto words = lower_case_words(remark);
            words.size() == 3 && words[0] == "ip" && words[1] == "unit:") {
          survey_.polarization_unit = polarization_unit(words[2]);
        }
      }
    } while (!table_.fields().empty() && !table_.starts_with_number());
    if (!is_count(table_)) {
      table_.fail("expected the number of electrodes");
    }
    read_section(
        "electrodes", max_electrodes, [&] { return *(electrode_columns_ = position_columns()); },
        [&](const Columns& columns) {
          survey_.electrodes.push_back(read_position(columns, table_));
          if (columns.has(depth)) {
            survey_.buried.push_back(columns.read(depth, table_) != 0);
          }
          if (columns.has(depth) && columns.has(z) && survey_.buried.back()) {
            ground_.push_back(survey_.electrodes.back());
            ground_.back().z() = columns.read(z, table_);
          }
        });
  }

  void read_readings() {
    if (!is_count(table_)) {
      table_.fail("expected the number of readings");
    }
    const int n_electrodes = static_cast<int>(survey_.electrodes.size());
    read_section(
        "readings", max_readings, [&] { return reading_columns(); },
        [&](const Columns& columns) {
          add_reading(survey_, read_reading(columns, table_, n_electrodes), table_);
        });
    settle_numbering();
    if (!survey_.readings.empty() && std::ranges::none_of(survey_.readings, &Reading::valid)) {
      std::ranges::for_each(survey_.readings, [](Reading& reading) { reading.valid = true; });
      survey_.notes.emplace_back(
          "The column \"valid\" is zero throughout, so it is taken as unused.");
    }
  }

  void settle_numbering() {
    const int count = static_cast<int>(survey_.electrodes.size());
    survey_.counts_from_zero = counts_from_zero(survey_, count, options_);
    for (Reading& reading : survey_.readings) {
      auto& [a, b, m, n] = reading.electrodes;
      for (int* number : {&a, &b, &m, &n}) {
        *number = std::max(remote, *number - (survey_.counts_from_zero ? 0 : 1));
        if (*number == count) {
          throw InputError(
              table_.file(), reading.line,
              std::format("counted from 0, the {} electrodes end before number {}", count, count));
        }
      }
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
      remarks_.push_back(table_.fields().empty() ? std::string(table_.comment())
                                                 : joined(table_.fields(), " "));
    }
    std::optional<Columns> columns;
    std::size_t width = 0;
    for (int row = 0; row < count; ++row, next_fields()) {
      if (table_.fields().empty() || (table_.fields().size() == 1 && width > 1)) {
        table_.fail(std::format("line {} announces {} {}, but only {} follow", count_line, count,
                                name, row));
      }
      if (row == 0) {
        columns = settle_columns();
        width = table_.fields().size();
      }
      if (table_.fields().size() != width) {
        table_.fail(std::format("this row has {} values, but the first of the {} has {}",
                                table_.fields().size(), name, width));
      }
      read_row(columns.value());
    }
    if (table_.starts_with_number() && !is_count(table_)) {
      table_.fail(std::format("line {} announces {} {}, but more follow", count_line, count, name));
    }
  }

  /// The remark that names the most columns, of those that `is_header` accepts.
  std::optional<Columns> header(bool (*is_header)(const Columns&),
                                const ColumnNames& names = ColumnNames()) const {
    std::optional<Columns> best;
    std::vector<std::string> its_headings;
    for (const std::string& remark : remarks_) {
      const std::vector<std::string> headings = Columns::headings_in(remark);
      if (const Columns columns(names.renamed(headings));
          is_header(columns) && (!best || columns.n_named() >= best->n_named())) {
        best = columns;
        its_headings = headings;
      }
    }
    names.require_old_names(its_headings, table_);
    return best;
  }

  /// Ignoring a remark that was meant to name the columns or their units would misread them.
  void refuse_misunderstood_remarks(bool has_header, std::string_view example) const {
    for (const std::string& remark : remarks_) {
      const Columns columns = Columns::of_words(remark);
      if (is_row_of_units(remark) ||
          (!has_header && columns.n_named() > 0 && columns.size() == table_.fields().size())) {
        table_.fail(std::format("cannot make out the header {:?}; write one line such as \"{}\"",
                                remark, example));
      }
    }
  }

  void refuse_width(std::size_t n_names) const {
    if (n_names != table_.fields().size()) {
      table_.fail(std::format("this row has {} values, but the header names {} columns",
                              table_.fields().size(), n_names));
    }
  }

  Columns position_columns() const {
    const std::size_t width = table_.fields().size();
    std::optional<Columns> columns = header(names_positions);
    refuse_misunderstood_remarks(columns.has_value(), "# x/m z/m");
    if (columns) {
      refuse_width(columns->n_leading_coordinates());
    } else if (width == 1) {
      table_.fail(R"(a position has one value; expected x z, x y z, or the header "# x")");
    } else if (width > 3) {
      table_.fail(std::format("a position has {} values; expected x z or x y z", width));
    } else if (electrode_columns_ && electrode_columns_->size() == width) {
      columns = electrode_columns_;
    } else {
      columns = Columns::of_words(width == 3 ? "x y z" : "x z");
    }
    columns->keep(width, [](Quantity quantity) { return quantity <= depth; }, table_);
    return *columns;
  }

  Columns reading_columns() {
    const std::size_t width = table_.fields().size();
    const ColumnNames given(options_.columns);
    std::optional<Columns> columns =
        given.in_order().empty() ? header(names_readings, given) : Columns(given.in_order());
    if (given.in_order().empty()) {
      refuse_misunderstood_remarks(columns.has_value(), "# a b m n u/mV i/mA");
    } else if (!columns.value().has(a) || !columns.value().has(m)) {
      table_.fail("for the readings of a unified file, Data/Columns must name a, b, m and n");
    }
    if (columns) {
      refuse_width(columns->size());
    } else if (width < 4 || width > 6) {
      table_.fail(
          std::format("a reading has {} values; without a header such as \"# a b m n r\" the "
                      "columns are a b m n rhoa err",
                      width));
    } else {
      const std::string names = width == 4   ? "a b m n"
                                : width == 5 ? "a b m n rhoa"
                                             : "a b m n rhoa err";
      survey_.notes.push_back(
          std::format("The readings have no header, so they are taken as {}.", names));
      columns = Columns::of_words(names);
    }
    columns->keep(width, is_of_a_reading, table_);
    columns->prefer_filled(table_);
    survey_.columns = columns->uses();
    if (const std::string unit = columns->unit_of_polarization(); !unit.empty()) {
      survey_.polarization_unit = unit;
    }
    return *columns;
  }

  TextTable table_;
  const ReadOptions& options_;
  Survey survey_;
  std::vector<std::string> remarks_;  // the lines of words around the current count
  std::optional<Columns> electrode_columns_;
  std::vector<Position> ground_;  // over the buried electrodes, where the file gives its height
};

}  // namespace

Survey read_unified(TextTable table, const ReadOptions& options) {
  return Unified(std::move(table), options).read();
}

}  // namespace ohmlens
