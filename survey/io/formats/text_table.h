#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ohmlens/base/text.h"
#include "ohmlens/base/text_file.h"

namespace ohmlens {

inline constexpr std::size_t max_file_bytes = std::size_t{1} << 30;
inline constexpr std::size_t max_line_bytes = 100'000;

/// The whole file, less a UTF-8 byte-order mark, with every line ending in a line feed.
std::string read_text(const std::filesystem::path& path);

/// Walks through the rows of a text. Blanks, tabs and semicolons separate fields, and `#` starts a
/// comment. Commas separate fields too, unless the first rows of numbers have another separator:
/// then they are decimal marks.
class TextTable {
 public:
  TextTable(std::string file, std::string_view text);

  /// Lets commas separate beside other separators, if the first rows have decimal points.
  void allow_mixed_separators();
  /// Lets them do so in any case.
  void split_at_commas_too();
  /// From the current row on, only this character separates. Cells may then be empty, quoted or
  /// hold blanks, and only a whole row can be a comment. A blank stands for any run of them.
  void delimit_by(char delimiter);

  /// Makes one field of each two neighbours in the current row that belong together.
  void join_neighbours(bool (*belong_together)(std::string_view, std::string_view));

  /// Moves to the next row with a field or a comment. False at the end of the text.
  bool next_row();
  /// The same for a row with a field.
  bool next_fields();
  /// The same for a row that starts with a number.
  bool next_numbers();

  const std::string& file() const { return file_; }
  int line() const { return line_; }
  std::string_view text() const { return row_; }
  /// An upper bound, for reserving memory.
  std::size_t max_rows_left() const {
    return rest_.size() / std::max<std::size_t>(row_.size() / 2, 8) + 1;
  }
  const std::vector<std::string_view>& fields() const { return fields_; }
  std::string_view comment() const { return comment_; }
  /// Whether the row holds these lower-case words, in any case and with any separators.
  bool mentions(std::string_view words) const;
  bool starts_with_number() const;
  /// How many fields at the front are numbers, or empty between numbers.
  std::size_t n_numbers() const;

  /// NaN for an empty cell, or a word for no value such as NA.
  double number(std::size_t field);
  /// The fraction that a cell such as 2.5% gives; none for any other cell.
  std::optional<double> percentage(std::size_t field) const;
  /// A whole number from 0 to `largest`; `what` names it in the error.
  int whole_number(std::size_t field, int largest, std::string_view what);
  /// Finite, and within the limit for positions.
  double coordinate(std::size_t field);
  /// Fails unless the row has so many numbers, which only words may follow.
  void expect_numbers(std::size_t count, std::string_view what) const;
  /// Visits `count` rows of fields, of which the current one is the first, and moves past them.
  /// Fails if they end early; `announcement` is the line that gave the count.
  void read_rows(int count, int announcement, std::string_view name,
                 const std::function<void()>& visit);
  /// Throws an InputError that points at the current line.
  [[noreturn]] void fail(const std::string& cause) const;

 private:
  void split_row();
  /// For a cell such as 1,234, by the other numbers of the text and of its column.
  bool groups_thousands(std::size_t field, char mark);

  std::string file_;
  std::string_view whole_;
  std::string_view rest_;
  std::string_view row_;
  int line_ = 0;
  std::vector<std::string_view> fields_;
  std::string_view comment_;
  bool commas_separate_ = false;
  char delimiter_ = 0;
  char decimal_mark_ = 0;  // the first one met
  std::vector<std::size_t> grouped_fields_;
};

/// A number as tables have it: with a decimal point or comma, with Fortran's exponent, or with
/// thousands separators that cannot be decimal marks.
std::optional<double> parse_cell(std::string_view text);

/// The shortest text that gives the number again, and whose point cannot separate thousands.
std::string cell_text(double value);

/// The lower-case words of a header or a comment, up to a further #.
std::vector<std::string> lower_case_words(std::string_view text);

}  // namespace ohmlens
