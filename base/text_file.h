#pragma once

#include <filesystem>
#include <istream>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace ohmlens {

/// Reads a text file in pieces. They have no byte-order mark and no no-break spaces, and every line
/// ends in a line feed. UTF-16 with its mark becomes UTF-8.
class TextFile {
 public:
  static constexpr std::size_t max_line_bytes = std::size_t{1} << 28;

  explicit TextFile(const std::filesystem::path& path);

  /// In bytes; 0 for a pipe.
  std::size_t size() const { return size_; }
  /// About a megabyte of whole lines; empty at the end.
  std::string next_lines();

 private:
  std::filesystem::path path_;
  std::unique_ptr<std::istream> stream_;
  std::size_t size_ = 0;
  std::string unfinished_line_;
  char line_end_ = 0;
};

/// A decimal number with a point, or nan or inf.
std::optional<double> parse_number(std::string_view text);

/// The same with a point or a comma.
std::optional<double> parse_with_either_mark(std::string_view text);

}  // namespace ohmlens
