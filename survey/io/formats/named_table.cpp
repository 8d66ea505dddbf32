#include "ohmlens/survey/io/formats/named_table.h"

#include <algorithm>
#include <format>
#include <ranges>
#include <utility>

#include "ohmlens/base/input_error.h"
#include "ohmlens/base/text.h"
#include "ohmlens/survey/io/formats/electrode_registry.h"

namespace ohmlens {
namespace {

constexpr std::array delimiters{'\t', ';', ',', '|', ' '};
constexpr int max_preamble_rows = 20'000;         // a Terrameter writes 40 for each station
constexpr std::size_t max_header_bytes = 20'000;  // a longer row is not searched for headings
constexpr int max_rows_examined = 100;            // of text, for a second header; each is slow

std::vector<std::string> cells_of(const TextTable& table, std::string_view row, char delimiter) {
  if (delimiter == ' ') {
    return Columns::headings_in(row);
  }
  TextTable header(table.file(), row);
  header.delimit_by(delimiter);
  header.next_fields();
  return {header.fields().begin(), header.fields().end()};
}

void attach_units(TextTable& table, char delimiter, std::vector<std::string>& headings) {
  TextTable ahead = table;
  if (!ahead.next_row() || !is_row_of_units(ahead.text())) {
    return;
  }
  const std::string_view row = ahead.fields().empty() ? ahead.comment() : ahead.text();
  const std::vector<std::string> units =
      delimiter == ' ' ? lower_case_words(row) : cells_of(table, row, delimiter);
  if (units.size() > headings.size() || (delimiter == ' ' && units.size() < headings.size())) {
    ahead.fail("these units do not line up with the header; write them in it, as in \"u (mV)\"");
  }
  for (std::size_t i = 0; i < units.size(); ++i) {
    headings[i] +=
        plain_unit(units[i]).empty() || Heading::of(headings[i]).unit == plain_unit(units[i])
            ? ""
            : "(" + units[i] + ")";
  }
  table = ahead;
}

/// Or a label such as "1 17".
bool has_number(std::string_view cell) {
  return (!cell.empty() && cell.back() >= '0' && cell.back() <= '9') || parse_cell(cell);
}

/// A row that a spreadsheet's user has added under the table.
bool is_a_sum(const std::vector<std::string_view>& cells) {
  constexpr std::size_t shortest_word = 3;  // these two spare most rows the look-up below
  constexpr std::size_t longest_word = 12;
  const std::string_view first = cells[0].empty() && cells.size() > 1 ? cells[1] : cells[0];
  if (first.size() < shortest_word || first.size() > longest_word || first[0] <= '9') {
    return false;
  }
  const std::string word = lower_case(first.substr(0, first.find_first_of(": ")));
  return std::string_view(" total totals sum summe gesamt mean average median count min max ")
      .contains(" " + word + " ");
}

}  // namespace

NamedTable::NamedTable(TextTable table, char delimiter, const std::vector<std::string>& headings)
    : rows(std::move(table)), columns(headings), delimiter_(delimiter) {
  rows.delimit_by(delimiter);
}

NamedTable NamedTable::without_header(TextTable table, std::vector<std::string> headings) {
  const auto n_named = std::ranges::count_if(headings, [](const std::string& name) {
    return Heading::of(name).quantity != Quantity::other;
  });
  TextTable row = table;
  for (int count = 0; count < max_preamble_rows && row.next_fields(); ++count, table = row) {
    for (const char delimiter : delimiters) {
      TextTable trial = row;
      trial.delimit_by(delimiter);
      const auto& cells = trial.fields();
      const auto is_value = [&](const auto& named) {
        const auto& [heading, cell] = named;
        return Heading::of(heading).quantity != Quantity::other && has_number(cell) &&
               (parse_cell(cell) || parse_label(cell));
      };
      // A remote pole has empty cells.
      if (cells.size() >= headings.size() &&
          std::ranges::any_of(cells, [](auto cell) { return parse_cell(cell).has_value(); }) &&
          2 * std::ranges::count_if(std::views::zip(headings, cells), is_value) > n_named) {
        headings.resize(cells.size());
        NamedTable found(table, delimiter, headings);
        found.is_header_ = [](const Columns&) { return false; };
        return found;
      }
    }
  }
  throw InputError(table.file(), std::format("no row has numbers in the {} columns of Data/Columns",
                                             headings.size()));
}

std::optional<NamedTable> NamedTable::find(TextTable table, const HeaderTest& is_header,
                                           const ColumnNames& names) {
  if (!names.in_order().empty()) {
    return is_header(Columns(names.in_order()))
               ? std::optional(without_header(std::move(table), names.in_order()))
               : std::nullopt;
  }
  bool follows_numbers = false;
  for (int count = 0; count < max_preamble_rows && table.next_row(); ++count) {
    const bool is_numbers = table.n_numbers() > 1 && table.n_numbers() == table.fields().size();
    if (std::exchange(follows_numbers, is_numbers) && is_numbers) {
      break;
    }
    const std::string_view row = table.fields().empty() ? table.comment() : table.text();
    for (const char delimiter : delimiters) {
      if (!row.contains(delimiter) || row.size() > max_header_bytes) {
        continue;
      }
      std::vector<std::string> headings = cells_of(table, row, delimiter);
      if (is_header(Columns(names.renamed(headings)))) {
        names.require_old_names(headings, table);
        attach_units(table, delimiter, headings);
        NamedTable found(table, delimiter, names.renamed(headings));
        found.header_ = row;
        found.is_header_ = is_header;
        return found;
      }
    }
  }
  return std::nullopt;
}

bool NamedTable::next_row() {
  while (rows.next_fields() && !(ends_at_rule && rows.text().starts_with("-----"))) {
    if (rows.text() == header_) {
      ++n_repeats_;
      continue;
    }
    const auto& cells = rows.fields();
    const auto first = is_a_sum(cells) ? cells.end() : std::ranges::find_if(cells, has_number);
    if (first != cells.end() && std::any_of(first + 1, cells.end(), has_number)) {
      join_words();
      check_width();
      return true;
    }
    if (first != cells.end() && first == cells.begin() && parse_cell(*first)) {
      check_width();  // cut short
      return true;
    }
    if (n_skipped_ < max_rows_examined && rows.text().size() < max_header_bytes &&
        is_header_(Columns(cells_of(rows, rows.text(), delimiter_)))) {
      rows.fail(
          "a second header with other columns follows; put each table into a file of its own");
    }
    if (n_skipped_++ == 0) {
      first_skipped_ = rows.line();
    }
  }
  return false;
}

/// Between blanks, the name of an array and a date with its time are several words but one cell.
void NamedTable::join_words() {
  if (delimiter_ == ' ' && rows.fields().size() > columns.size()) {
    rows.join_neighbours([](std::string_view left, std::string_view right) {
      const auto is_word = [](std::string_view cell) {
        return cell.find_first_of("0123456789") == std::string_view::npos && !parse_cell(cell);
      };
      const std::string word = lower_case(right);
      return (is_word(left) && is_word(right)) || word == "am" || word == "pm" ||
             (right.contains(':') && !parse_cell(left));
    });
  }
}

void NamedTable::check_width() {
  const auto& cells = rows.fields();
  std::size_t width = cells.size();
  while (width > columns.size() && cells[width - 1].empty()) {
    --width;
  }
  first_width_ = first_width_ == 0 ? width : first_width_;
  std::size_t n_headings = columns.size();
  while (n_headings > width && columns.heading(n_headings - 1).text.empty()) {
    --n_headings;
  }
  // Editors trim the tabs of empty cells at the end; the columns that are read must be there.
  const bool may_be_short = delimiter_ == '\t' || (delimiter_ != ' ' && width == first_width_);
  if (width > n_headings || (width < n_headings && !may_be_short)) {
    rows.fail(std::format(
        "this row has {} cells, but the header names {} columns{}", width, n_headings,
        delimiter_ == ' '                         ? "; separate them with tabs or commas"
        : delimiter_ == ',' && width > n_headings ? "; with decimal commas, separate by semicolons"
                                                  : ""));
  }
}

std::vector<std::string> NamedTable::notes() const {
  if (n_skipped_ == 0) {
    return {};
  }
  return {std::format("Skipped {} row{} of text in the table of {}, the first on line {}.",
                      n_skipped_, n_skipped_ == 1 ? "" : "s", rows.file(), first_skipped_)};
}

}  // namespace ohmlens
