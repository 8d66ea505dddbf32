#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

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

  /// Moves to the next row with a field or a comment. False at the end of the text.
  bool next_row();
  int line() const { return line_; }
  const std::vector<std::string_view>& fields() const { return fields_; }
  std::string_view comment() const { return comment_; }
  bool starts_with_number() const;
  /// NaN for an empty cell.
  double number(std::size_t field);
  /// A whole number from 0 to `largest`; `what` names it in the error.
  int whole_number(std::size_t field, int largest, std::string_view what);
  /// Throws an InputError that points at the current line.
  [[noreturn]] void fail(const std::string& cause) const;

 private:
  std::string file_;
  std::string_view rest_;
  int line_ = 0;
  std::vector<std::string_view> fields_;
  std::string_view comment_;
  bool commas_separate_ = false;
  char decimal_mark_ = 0;  // the first one met
};

/// The lower-case words of a header or a comment, up to a further #.
std::vector<std::string> lower_case_words(std::string_view text);

}  // namespace ohmlens
