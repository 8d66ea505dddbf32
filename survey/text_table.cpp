#include "ohmlens/survey/text_table.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <utility>

#include "ohmlens/base/input_error.h"

namespace ohmlens {
namespace {

void split(std::string_view text, bool at_commas, std::vector<std::string_view>& fields) {
  const auto separates = [&](char c) {
    return c == ' ' || c == '\t' || c == ';' || c == '"' || c == '\x1a' || (at_commas && c == ',');
  };
  fields.clear();
  for (const char* begin = text.begin(); begin != text.end();) {
    const char* gap = std::exchange(begin, std::find_if_not(begin, text.end(), separates));
    if (!fields.empty() && begin != text.end()) {  // as in "1;;3": an empty cell
      const auto n_marks = std::count_if(gap, begin, [](char c) { return c == ';' || c == ','; });
      fields.resize(fields.size() + std::max<std::ptrdiff_t>(n_marks - 1, 0));
    }
    const char* end = std::find_if(begin, text.end(), separates);
    if (begin != end) {
      fields.emplace_back(begin, end);
    }
    begin = end;
  }
}

}  // namespace

std::string read_text(const std::filesystem::path& path) {
  TextFile file(path);
  std::string text;
  for (std::string lines = file.next_lines(); !lines.empty(); lines = file.next_lines()) {
    text += lines;
    if (std::max(file.size(), text.size()) > max_file_bytes) {
      throw InputError(
          path, fmt::format("the file is larger than the limit of {} MiB", max_file_bytes >> 20));
    }
  }
  return text;
}

TextTable::TextTable(std::string file, std::string_view text)
    : file_(std::move(file)), rest_(text) {
  // Rows such as "1,2" fit both readings, so only those with two whole fields of numbers vote.
  const auto is_number = [](std::string_view field) {
    return field.empty() ||
           (!field.ends_with(',') && !field.starts_with(',') && parse_with_either_mark(field));
  };
  TextTable ahead = *this;
  commas_separate_ = true;
  while (commas_separate_ && ahead.line_ < 1000 && ahead.next_row()) {
    commas_separate_ = ahead.fields_.size() < 2 || !std::ranges::all_of(ahead.fields_, is_number);
  }
}

bool TextTable::next_row() {
  while (!rest_.empty()) {
    const std::string_view row = rest_.substr(0, rest_.find('\n'));
    rest_.remove_prefix(std::min(rest_.size(), row.size() + 1));
    ++line_;
    if (row.size() > max_line_bytes) {
      fail(fmt::format("the line is longer than the limit of {} characters", max_line_bytes));
    }
    const std::size_t mark = row.find('#');
    comment_ = mark == std::string_view::npos ? std::string_view() : row.substr(mark + 1);
    split(row.substr(0, mark), commas_separate_, fields_);
    if (!fields_.empty() || !comment_.empty()) {
      return true;
    }
  }
  fields_.clear();
  comment_ = {};
  return false;
}

bool TextTable::starts_with_number() const {
  return !fields_.empty() && parse_with_either_mark(fields_[0]);
}

double TextTable::number(std::size_t field) {
  const std::string_view text = fields_.at(field);
  const std::optional<double> value = parse_with_either_mark(text.empty() ? "nan" : text);
  if (!value) {
    fail(fmt::format("{:?} in column {} is not a number", text.substr(0, 40), field + 1));
  }
  const auto* mark = std::ranges::find_if(text, [](char c) { return c == '.' || c == ','; });
  if (mark != text.end()) {
    if (decimal_mark_ != 0 && *mark != decimal_mark_) {
      fail(
          fmt::format("\"{}\" in column {} is ambiguous, since earlier numbers have '{}' as their "
                      "decimal mark; use one mark and no thousands separators",
                      text, field + 1, decimal_mark_));
    }
    decimal_mark_ = *mark;
  }
  return *value;
}

int TextTable::whole_number(std::size_t field, int largest, std::string_view what) {
  const double value = number(field);
  if (!(value >= 0 && value <= largest && value == std::floor(value))) {
    fail(fmt::format("{} is {}, but must be a whole number from 0 to {}", what, value, largest));
  }
  return static_cast<int>(value);
}

void TextTable::fail(const std::string& cause) const { throw InputError(file_, line_, cause); }

std::vector<std::string> lower_case_words(std::string_view text) {
  text.remove_prefix(std::min(text.size(), text.find_first_not_of("# \t")));
  std::string lower(text.substr(0, text.find('#')));
  for (char& c : lower) {
    c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  }
  std::vector<std::string_view> words;
  split(lower, true, words);
  return {words.begin(), words.end()};
}

}  // namespace ohmlens
