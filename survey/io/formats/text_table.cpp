#include "ohmlens/survey/io/formats/text_table.h"

#include <boost/algorithm/string.hpp>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <format>
#include <ranges>
#include <utility>

#include "ohmlens/base/input_error.h"
#include "ohmlens/base/text.h"
#include "ohmlens/survey/survey.h"

namespace ohmlens {
namespace {

/// On what commas mean: enough to pass any preamble, and few enough to cost nothing.
constexpr int n_rows_that_vote = 1000;

bool is_digit(char c) { return c >= '0' && c <= '9'; }

void split_freely(std::string_view text, bool at_commas, std::vector<std::string_view>& fields) {
  const auto bit = [](char c) { return std::uint64_t{1} << c; };
  const std::uint64_t separators =
      bit(' ') | bit('\t') | bit(';') | bit('"') | bit('\x1a') | (at_commas ? bit(',') : 0);
  const auto separates = [&](unsigned char c) { return c < 64 && (separators >> c & 1) != 0; };
  for (const char* next = text.begin(); next != text.end();) {
    int n_marks = 0;
    for (; next != text.end() && separates(*next); ++next) {
      n_marks += static_cast<int>(*next == ';' || *next == ',');
    }
    const char* begin = next;
    while (next != text.end() && !separates(*next)) {
      ++next;
    }
    if (next != text.end() && *next == ',' && begin != text.begin() && begin[-1] == '"') {
      const char* quote = std::find(next, text.end(), '"');
      next = quote != text.end() && parse_with_either_mark({begin, quote}) ? quote : next;  // "1,5"
    }
    if (begin != next) {
      if (n_marks > 1 && !fields.empty()) {  // as in "1;;3": an empty cell
        fields.resize(fields.size() + n_marks - 1);
      }
      fields.emplace_back(begin, next);
    }
  }
}

void split_at(std::string_view text, char delimiter, std::vector<std::string_view>& cells) {
  const auto pads = [&](char c) {
    return c == ' ' || c == '\x1a' || (c == '\t' && delimiter != c);
  };
  for (const char* next = text.begin();; ++next) {
    while (next != text.end() && pads(*next)) {
      ++next;
    }
    const char* begin = next;
    for (bool is_open = next != text.end() && *next == '"'; is_open;) {
      next = std::find(next + 1, text.end(), '"');
      next += next != text.end() ? 1 : 0;
      is_open = next != text.end() && *next == '"';
    }
    while (next != text.end() && *next != delimiter && (delimiter != ' ' || *next != '\t')) {
      ++next;
    }
    const char* end = next;
    while (begin != end && (*begin == '"' || pads(*begin))) {
      ++begin;
    }
    while (begin != end && (end[-1] == '"' || pads(end[-1]))) {
      --end;
    }
    cells.emplace_back(begin, end);
    if (next == text.end()) {
      break;
    }
  }
}

bool means_no_value(std::string_view text) {
  const std::string word = std::format(" {} ", lower_case(text));
  return text.find_first_not_of("*-") == std::string_view::npos ||
         std::string_view(" na n/a #n/a #nv #div/0! #num! #value! null none -nan(ind) \u221E ")
             .contains(word);
}

/// 1 234 567,8 and the like without the separators. None unless groups of three digits follow a
/// first of up to three.
std::optional<std::string> without_thousands(std::string_view text) {
  const std::size_t start = text.starts_with('-') || text.starts_with('+') ? 1 : 0;
  std::size_t next = text.find_first_not_of("0123456789", start);
  if (next == std::string_view::npos || next == start || next > start + 3 || text[start] == '0') {
    return std::nullopt;
  }
  const std::string_view separator = text.substr(next, text[next] == '\xE2' ? 3 : 1);
  if (!std::ranges::contains(
          std::initializer_list<std::string_view>{",", ".", " ", "'", "\u202F", "\u2019"},
          separator)) {
    return std::nullopt;
  }
  std::string digits(text.substr(0, next));
  for (; text.substr(next).starts_with(separator); next += separator.size() + 3) {
    const std::string_view group = text.substr(next + separator.size(), 3);
    if (group.size() < 3 || !std::ranges::all_of(group, is_digit)) {
      return std::nullopt;
    }
    digits += group;
  }
  const std::string_view rest = text.substr(next);
  return rest.empty() || rest[0] == '.' || rest[0] == ','
             ? std::optional(digits + std::string(rest))
             : std::nullopt;
}

/// The point or comma in a number that has one and no other separator, and else 0.
char lone_mark(std::string_view text) {
  const std::size_t place = text.find_first_of(".,");
  return place != std::string_view::npos && place == text.find_last_of(".,") &&
                 text.find_first_of(" '\xE2", 1) == std::string_view::npos
             ? text[place]
             : '\0';
}

bool has_doubtful_mark(std::string_view text) {
  return lone_mark(text) != 0 && without_thousands(text);
}

/// Of a number; 0 if it has none, or one that could separate thousands.
char sure_decimal_mark(std::string_view text) {
  const std::optional<std::string> plain = without_thousands(text);
  return lone_mark(plain ? *plain : text);
}

}  // namespace

std::string read_text(const std::filesystem::path& path) {
  TextFile file(path);
  const auto check = [&](std::size_t size) {
    if (size > max_file_bytes) {
      throw InputError(
          path, std::format("the file is larger than the limit of {} MiB", max_file_bytes >> 20));
    }
  };
  check(file.size());
  std::string text;
  text.reserve(file.size() + 1);
  for (std::string lines = file.next_lines(); !lines.empty(); lines = file.next_lines()) {
    text += lines;
    check(text.size() - 1);
  }
  return text;
}

TextTable::TextTable(std::string file, std::string_view text)
    : file_(std::move(file)), whole_(text), rest_(text) {
  constexpr int enough_numbers = 6;  // for a row to vote although it has words too
  // Rows such as "1,2" fit both readings, so only those with two whole fields of numbers vote.
  const auto is_number = [](std::string_view field) {
    return field.empty() || (!field.ends_with(',') && !field.starts_with(',') && parse_cell(field));
  };
  TextTable ahead = *this;
  commas_separate_ = true;
  for (int row = 0; commas_separate_ && row < n_rows_that_vote && ahead.next_fields(); ++row) {
    const auto& fields = ahead.fields_;
    const auto n_numbers = std::ranges::count_if(fields, is_number);
    commas_separate_ =
        fields.size() < 2 || (n_numbers < std::ssize(fields) && n_numbers < enough_numbers);
  }
}

void TextTable::allow_mixed_separators() {
  TextTable ahead = *this;
  ahead.commas_separate_ = true;
  for (int row = 0; !commas_separate_ && row < n_rows_that_vote && ahead.next_fields(); ++row) {
    const std::size_t count = ahead.n_numbers();
    commas_separate_ =
        count > 2 && count == ahead.fields_.size() && ahead.fields_.back().contains('.');
  }
  split_row();
}

void TextTable::split_at_commas_too() {
  commas_separate_ = true;
  decimal_mark_ = '.';
  split_row();
}

void TextTable::delimit_by(char delimiter) {
  delimiter_ = delimiter;
  split_row();
}

void TextTable::join_neighbours(bool (*belong_together)(std::string_view, std::string_view)) {
  std::size_t last = 0;
  std::string_view previous = fields_[0];
  for (std::size_t i = 1; i < fields_.size(); ++i) {
    if (belong_together(std::exchange(previous, fields_[i]), fields_[i])) {
      fields_[last] = {fields_[last].begin(), fields_[i].end()};
    } else {
      fields_[++last] = fields_[i];
    }
  }
  fields_.resize(last + 1);
}

void TextTable::split_row() {
  fields_.clear();
  const std::size_t mark =
      delimiter_ == 0 ? row_.find('#')
      : row_.starts_with('#') && !means_no_value(row_.substr(0, row_.find(delimiter_)))
          ? 0
          : std::string_view::npos;
  comment_ = mark == std::string_view::npos ? std::string_view() : row_.substr(mark + 1);
  if (delimiter_ == 0) {
    split_freely(row_.substr(0, mark), commas_separate_, fields_);
    return;
  }
  split_at(row_.substr(0, mark), delimiter_, fields_);
  if (std::ranges::all_of(fields_, &std::string_view::empty)) {
    fields_.clear();
  } else if (delimiter_ == ' ' && fields_.back().empty()) {
    fields_.pop_back();
  }
}

bool TextTable::next_row() {
  while (!rest_.empty()) {
    row_ = rest_.substr(0, rest_.find('\n'));
    rest_.remove_prefix(std::min(rest_.size(), row_.size() + 1));
    ++line_;
    if (row_.size() > max_line_bytes) {
      fail(std::format("the line is longer than the limit of {} characters", max_line_bytes));
    }
    split_row();
    if (!fields_.empty() || !comment_.empty()) {
      return true;
    }
  }
  fields_.clear();
  row_ = comment_ = {};
  return false;
}

bool TextTable::next_fields() {
  while (next_row() && fields_.empty()) {
  }
  return !fields_.empty();
}

bool TextTable::next_numbers() {
  while (next_fields() && !starts_with_number()) {
  }
  return !fields_.empty();
}

bool TextTable::mentions(std::string_view words) const {
  std::vector<std::string_view> parts;
  split_freely(row_, true, parts);
  return lower_case(joined(parts, " ")).contains(words);
}

bool TextTable::starts_with_number() const { return !fields_.empty() && parse_cell(fields_[0]); }

std::size_t TextTable::n_numbers() const {
  const auto is_whole = [](std::string_view field) { return std::ranges::all_of(field, is_digit); };
  std::size_t count = 0;
  for (std::size_t i = 0; i < fields_.size() && (is_whole(fields_[i]) || parse_cell(fields_[i]));
       ++i) {
    count = fields_[i].empty() ? count : i + 1;
  }
  return count;
}

double TextTable::number(std::size_t field) {
  if (field >= fields_.size()) {
    fail(fields_.empty() ? "the file ends too early"
                         : std::format("this row ends before column {}", field + 1));
  }
  const std::string_view text = fields_[field];
  int whole = 0;
  if (const auto [end, error] = std::from_chars(text.begin(), text.end(), whole);
      error == std::errc() && end == text.end()) {
    return whole;
  }
  if (const auto value = decimal_mark_ == '.' ? parse_number(text) : std::nullopt) {
    return *value;
  }
  const std::optional<double> value = parse_cell(text);
  if (!value) {
    if (!means_no_value(text)) {
      fail(std::format("{:?} in column {} is not a number", text.substr(0, 40), field + 1));
    }
    return missing;
  }
  const bool is_doubtful = has_doubtful_mark(text);
  const char mark = is_doubtful ? lone_mark(text) : sure_decimal_mark(text);
  if (is_doubtful && mark != decimal_mark_ && groups_thousands(field, mark)) {
    return parse_number(without_thousands(text).value()).value();
  }
  if (mark != 0 && decimal_mark_ != 0 && mark != decimal_mark_) {
    fail(
        std::format("\"{}\" in column {} is ambiguous, since other numbers have '{}' as their "
                    "decimal mark; use one mark throughout",
                    text, field + 1, decimal_mark_));
  }
  decimal_mark_ = mark != 0 ? mark : decimal_mark_;
  return *value;
}

bool TextTable::groups_thousands(std::size_t field, char mark) {
  constexpr double least_bare_neighbour = 100;  // of 1,234, which beside it may well be 1234
  if (std::ranges::contains(grouped_fields_, field)) {
    return true;
  }
  double largest_other = 0;  // in the column, of the numbers that leave no doubt
  TextTable all = *this;
  all.rest_ = whole_;
  all.line_ = 0;
  while (decimal_mark_ != mark && (decimal_mark_ == 0 || largest_other < least_bare_neighbour) &&
         all.next_fields()) {
    const bool is_alike = all.fields_.size() == fields_.size();
    if (!is_alike && all.n_numbers() < all.fields_.size()) {
      continue;
    }
    for (const auto& [place, cell] : std::views::enumerate(all.fields_)) {
      if (const auto value = parse_cell(cell); value && !has_doubtful_mark(cell)) {
        decimal_mark_ = decimal_mark_ != 0 ? decimal_mark_ : sure_decimal_mark(cell);
        if (is_alike && std::cmp_equal(place, field) && lone_mark(cell) != mark) {
          largest_other = std::max(largest_other, std::abs(*value));
        }
      }
    }
  }
  if (decimal_mark_ == 0 && largest_other >= least_bare_neighbour) {
    fail(
        std::format("\"{}\" in column {} is ambiguous, since '{}' may separate thousands or "
                    "decimals; save the file without thousands separators, or with more decimals",
                    fields_[field], field + 1, mark));
  }
  if (decimal_mark_ == 0 || decimal_mark_ == mark || largest_other < least_bare_neighbour) {
    return false;
  }
  grouped_fields_.push_back(field);
  return true;
}

std::optional<double> TextTable::percentage(std::size_t field) const {
  if (field >= fields_.size() || !fields_[field].ends_with('%')) {
    return std::nullopt;
  }
  const std::string_view cell = fields_[field];
  return parse_cell(trimmed(cell.substr(0, cell.size() - 1))).transform([](double percent) {
    return percent / 100;
  });
}

int TextTable::whole_number(std::size_t field, int largest, std::string_view what) {
  const double value = number(field);
  if (!(value >= 0 && value <= largest && value == static_cast<int>(value))) {
    fail(std::format("{} is {}, but must be a whole number from 0 to {}", what, number_text(value),
                     largest));
  }
  return static_cast<int>(value);
}

double TextTable::coordinate(std::size_t field) {
  const double value = number(field);
  if (!(std::abs(value) < max_coordinate)) {
    fail(std::format("a coordinate must be finite and below {:g} m", max_coordinate));
  }
  return value;
}

void TextTable::expect_numbers(std::size_t count, std::string_view what) const {
  if (fields_.size() < count || (fields_.size() > count && n_numbers() > count)) {
    fail(fields_.empty()
             ? std::format("the file ends before {}", what)
             : std::format("this row has {} values, but {} has {}",
                           std::max(n_numbers(), std::min(fields_.size(), count)), what, count));
  }
}

void TextTable::read_rows(int count, int announcement, std::string_view name,
                          const std::function<void()>& visit) {
  for (int row = 0; row < count; ++row, next_fields()) {
    if (fields_.size() < 2) {
      fail(std::format("line {} announces {} {}, but only {} follow", announcement, count, name,
                       row));
    }
    visit();
  }
}

void TextTable::fail(const std::string& cause) const { throw InputError(file_, line_, cause); }

std::optional<double> parse_cell(std::string_view text) {
  if (const std::optional<double> value = parse_with_either_mark(text)) {
    return value;
  }
  if (text.empty() || !is_digit(text.back())) {
    return std::nullopt;
  }
  std::string copy = lower_case(text);
  boost::replace_all(copy, "\u2212", "-");
  boost::replace_first(copy, "d+", "e+");
  boost::replace_first(copy, "d-", "e-");
  const std::optional<double> value = parse_with_either_mark(copy);
  return value ? value : without_thousands(copy).and_then(parse_with_either_mark);
}

std::string cell_text(double value) {
  const std::string text = number_text(value);
  return has_doubtful_mark(text) ? text + '0' : text;
}

std::vector<std::string> lower_case_words(std::string_view text) {
  text.remove_prefix(std::min(text.size(), text.find_first_not_of("# \t")));
  const std::string lower = lower_case(text.substr(0, text.find('#')));
  std::vector<std::string_view> words;
  split_freely(lower, true, words);
  return {words.begin(), words.end()};
}

}  // namespace ohmlens
