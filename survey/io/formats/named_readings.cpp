
#include <algorithm>
#include <cmath>
#include <format>
#include <ranges>

#include "ohmlens/base/statistics.h"
#include "ohmlens/survey/geometry/geometric_factor.h"
#include "ohmlens/survey/io/formats/dialects.h"
#include "ohmlens/survey/io/formats/electrode_registry.h"
#include "ohmlens/survey/io/formats/readers.h"
#include "ohmlens/survey/io/placement.h"
#include "ohmlens/survey/io/plausibility/plausibility.h"

namespace ohmlens {
namespace {

using enum Quantity;

bool is_header_of_readings(const Columns& columns) {
  // Prose names a quantity with under half of its words. An instrument's header may have dozens of
  // unknown columns, so only so many words count.
  constexpr std::size_t n_words_judged = 10;
  const bool is_prose =
      2 * columns.n_named() < std::min<std::size_t>(columns.size(), n_words_judged);
  return (columns.has(xa) && columns.has(xm)) || (columns.has(tx) && columns.has(rx)) ||
         is_header_of_prime(columns) ||
         (columns.has(a) && columns.has(m) && columns.n_named() > 2 && !is_prose);
}

class ReadingTable {
 public:
  ReadingTable(NamedTable table, const TextTable& preamble, const ReadOptions& options)
      : table_(std::move(table)),
        columns_(table_.columns),
        rows_(table_.rows),
        dialect_(dialect_of(table_, preamble)),
        options_(options) {}

  Survey read() {
    settle_columns();
    while (table_.next_row()) {
      Reading reading = columns_.read_values(rows_);
      dialect_.complete(rows_, reading);
      if (columns_.has(xa) || columns_.has(tx)) {
        reading.electrodes = columns_.has(xa) ? by_position() : by_offsets();
      } else {
        labels_.push_back({label_of(a), label_of(b), label_of(m), label_of(n)});
      }
      add_reading(survey_, reading, rows_);
    }
    settle_labels();
    registry_.hand_over(survey_);
    warn_of_count(survey_, dialect_.n_readings);
    std::ranges::copy(table_.notes(), std::back_inserter(survey_.warnings));
    if (columns_.has(tx) && !columns_.has(xa)) {
      check_offsets();
    }
    if (survey_.follows_tape && survey_.has(&Reading::resistance)) {
      drop_resistivities();
    }
    if (const auto spacing = dialect_.spacing;
        spacing && !options_.spacing && is_on_one_string(survey_)) {
      space_evenly(survey_, *spacing);
    }
    return std::move(survey_);
  }

 private:
  void settle_columns() {
    survey_.format = dialect_.format;
    survey_.follows_tape = survey_.format != "table";
    if (const auto error = columns_.find(absolute_error);
        error && columns_.heading(*error).unit.empty() && !columns_.has(resistance) &&
        !columns_.has(voltage)) {
      columns_.define(columns_.heading(*error).name, apparent_error);
    }
    columns_.keep(
        columns_.size(),
        [](Quantity quantity) {
          return is_of_a_reading(quantity) || (quantity >= tx && quantity <= dx);
        },
        rows_);
    refuse_lost_electrodes();
    if (TextTable first = rows_; first.next_fields()) {
      columns_.prefer_filled(first);
    }
    survey_.columns = columns_.uses();
    survey_.polarization_unit =
        columns_.has(polarization) ? columns_.unit_of_polarization() : dialect_.polarization_unit;
  }

  /// An instrument's are rounded, and perhaps of the wrong sign.
  void drop_resistivities() {
    for (Reading& reading : survey_.readings) {
      reading.apparent_resistivity = reading.geometric_factor = missing;
    }
    for (ColumnUse& use : survey_.columns) {
      if (use.meaning == meaning_of(apparent_resistivity) ||
          use.meaning == meaning_of(geometric_factor)) {
        use = {use.name};
      }
    }
  }

  /// A misspelt heading must not turn a dipole into a pole.
  void refuse_lost_electrodes() const {
    const bool has_b = columns_.has(columns_.has(xa) ? xb : b);
    const bool has_n = columns_.has(columns_.has(xa) ? xn : n);
    if (!columns_.has(tx) && (!has_b || !has_n) && columns_.has(other) &&
        options_.columns.empty()) {
      rows_.fail(
          std::format("the header has no column for electrode {}; for a remote pole, give it "
                      "one with empty cells, or name all columns in Data/Columns",
                      has_b ? "N" : "B"));
    }
  }

  void settle_labels() {
    bool has_strings = false;
    for (auto&& [reading, labels] : std::views::zip(survey_.readings, labels_)) {
      reading.electrodes = {labels[0].second, labels[1].second, labels[2].second, labels[3].second};
      has_strings |= labels[0].first != labels_[0][0].first || labels[2].first != labels[0].first;
    }
    const bool is_judged = !labels_.empty() && (options_.first_electrode ||
                                                (survey_.format == "table" && !has_strings));
    survey_.counts_from_zero =
        is_judged ? counts_from_zero(survey_, std::nullopt, options_) : dialect_.counts_from_zero;
    for (auto&& [reading, labels] : std::views::zip(survey_.readings, labels_)) {
      const auto electrode = [&](Label label) {
        label.second += survey_.counts_from_zero ? 1 : 0;
        return registry_.labelled({label.first, std::max(0, label.second)}, rows_);
      };
      reading.electrodes = {electrode(labels[0]), electrode(labels[1]), electrode(labels[2]),
                            electrode(labels[3])};
    }
  }

  Quadrupole by_position() {
    const auto electrode = [&](int role) {
      Position position(columns_.read(position_of(role, 0), rows_), 0, 0);
      if (std::isnan(position.x()) && role % 2 == 1) {
        return remote;
      }
      for (int axis = 1; axis < 3; ++axis) {
        const Quantity coordinate = position_of(role, axis);
        position[axis] = columns_.has(coordinate) ? columns_.read(coordinate, rows_) : 0;
      }
      return registry_.at(dialect_.length_unit * position, rows_);
    };
    return {electrode(0), electrode(1), electrode(2), electrode(3)};
  }

  /// A dipole-dipole: A at Tx, M at Rx from it, and dipoles of length Dx.
  Quadrupole by_offsets() {
    const double source = columns_.read(tx, rows_);
    const double receiver = source + columns_.read(rx, rows_);
    const double length = columns_.read(dx, rows_);
    if (std::isnan(receiver + length)) {
      rows_.fail(
          "the electrode positions Tx, Rx and Dx are not numbers, so the readings cannot be "
          "placed; export the file again with its coordinates");
    }
    const auto at = [&](double place) {
      return registry_.at({dialect_.length_unit * place, 0, 0}, rows_);
    };
    return {at(source), at(source + length), at(receiver), at(receiver + length)};
  }

  /// Other arrays use Tx, Rx and Dx differently, which the file's own factors show.
  void check_offsets() const {
    constexpr double max_mismatch = 0.02;  // of a factor; the rounding of the file gives less
    std::vector<double> mismatches;
    for (const Reading& reading : survey_.readings) {
      const double ratio = flat_geometric_factor(reading.electrodes, survey_.electrodes) *
                           reading.resistance / reading.apparent_resistivity;
      mismatches.push_back(std::isnan(ratio) ? infinity : std::abs(std::abs(ratio) - 1));
    }
    if (median(mismatches) > max_mismatch) {
      rows_.fail(
          "Tx, Rx and Dx are supported only for dipole-dipole arrays, and these apparent "
          "resistivities are of another; export the file with x coordinates");
    }
  }

  /// With the number -1 for a remote pole.
  Label label_of(Quantity role) {
    constexpr int largest_number = 1'000'000'000;
    const std::optional<std::size_t> column = columns_.find(role);
    if (!column) {
      return {0, -1};
    }
    std::string_view cell = *column < rows_.fields().size() ? rows_.fields()[*column] : "?";
    cell = cell.substr(0, cell.find('*', 1));  // an ARES joins electrodes, as in 14*1
    if (const std::optional<Label> label = parse_label(cell);
        label && label->second <= largest_number) {
      return *label;
    }
    if (const double number = rows_.number(*column);
        number == -1 || (std::isnan(number) && (role == b || role == n))) {
      return {0, -1};
    }
    return {0, rows_.whole_number(
                   *column, largest_number,
                   "an electrode's number (for positions, name the columns xA, xB, xM, xN)")};
  }

  NamedTable table_;
  Columns& columns_;
  TextTable& rows_;
  Dialect dialect_;
  const ReadOptions& options_;
  std::vector<std::array<Label, 4>> labels_;
  ElectrodeRegistry registry_;
  Survey survey_;
};

}  // namespace

bool has_named_columns(TextTable table, const ReadOptions& options) {
  const ColumnNames names(options.columns);
  std::optional found = NamedTable::find(std::move(table), is_header_of_readings, names);
  // A comment above a unified file may name its columns too.
  return found && !(found->rows.next_fields() && found->rows.fields().size() < 3 &&
                    found->rows.starts_with_number());
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): all readers have one signature
Survey read_named_columns(TextTable table, const ReadOptions& options) {
  std::optional found =
      NamedTable::find(table, is_header_of_readings, ColumnNames(options.columns));
  if (!found) {
    table.fail("no header names the electrodes");
  }
  return ReadingTable(std::move(*found), table, options).read();
}

}  // namespace ohmlens
