#include "ohmlens/base/text_file.h"

#include <boost/algorithm/string/replace.hpp>
#include <iconv.h>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <cstring>
#include <format>
#include <fstream>
#include <sstream>
#include <utility>

#include "ohmlens/base/input_error.h"

namespace ohmlens {

namespace {

constexpr std::size_t max_utf16_bytes = std::size_t{1} << 31;

std::string from_utf16(std::string bytes, const std::filesystem::path& path) {
  std::string text(2 * bytes.size(), '\0');
  char* source = bytes.data();
  char* target = text.data();
  std::size_t n_left = bytes.size();
  std::size_t room = text.size();
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  iconv(converter, &source, &n_left, &target, &room);
  iconv_close(converter);
  if (n_left > 0) {
    throw InputError(path, "the file starts as UTF-16 text, but is damaged or cut short");
  }
  text.resize(text.size() - room);
  return text;
}

}  // namespace

TextFile::TextFile(const std::filesystem::path& path) : path_(path) {
  if (std::error_code ignored; std::filesystem::is_directory(path, ignored)) {
    throw InputError(path, "this is a folder, not a file");
  }
  stream_ = std::make_unique<std::ifstream>(path, std::ios::binary);
  if (!*stream_) {
    throw InputError(path, std::format("cannot open the file: {}", std::strerror(errno)));
  }
  size_ = std::filesystem::is_regular_file(path) ? std::filesystem::file_size(path) : 0;
  const int first = stream_->peek();  // FE and FF are no bytes of UTF-8
  if ((first == 0xFE || first == 0xFF) && size_ < max_utf16_bytes) {
    std::string bytes(std::istreambuf_iterator<char>(*stream_), {});
    const bool has_mark = bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF");
    bytes = has_mark ? from_utf16(std::move(bytes), path) : std::move(bytes);
    size_ = bytes.size();
    stream_ = std::make_unique<std::istringstream>(std::move(bytes));
  }
}

std::string TextFile::next_lines() {
  constexpr std::size_t piece = 1 << 20;
  const bool is_first = line_end_ == 0;
  std::string text = std::exchange(unfinished_line_, {});
  while (*stream_) {
    const std::size_t start = text.size();
    text.resize(start + (size_ > 0 ? std::min(piece, size_ + 1) : piece));
    text.resize(start + stream_->read(&text[start], text.size() - start).gcount());
    const std::string_view fresh = std::string_view(text).substr(start);
    if (stream_->bad()) {
      throw InputError(path_, std::format("cannot read the file: {}", std::strerror(errno)));
    }
    if (fresh.find('\0') != std::string_view::npos) {
      throw InputError(path_,
                       "the file is binary, and of no known format; export it as plain text");
    }
    if (line_end_ == 0) {
      line_end_ = fresh.find('\n') != std::string::npos                  ? '\n'
                  : fresh.find('\r') < fresh.size() - (*stream_ ? 1 : 0) ? '\r'
                                                                         : 0;
    }
    if (const std::size_t last = fresh.rfind(line_end_); *stream_ && last != std::string::npos) {
      unfinished_line_ = fresh.substr(last + 1);
      text.resize(start + last + 1);
      break;
    }
    if (text.size() > max_line_bytes) {
      throw InputError(
          path_, std::format("a line is longer than the limit of {} MiB", max_line_bytes >> 20));
    }
  }
  if (is_first && text.starts_with("\xEF\xBB\xBF")) {
    text.erase(0, 3);
  }
  if (line_end_ == '\r') {
    std::ranges::replace(text, '\r', '\n');
  } else if (text.find('\r') != std::string::npos) {
    std::erase(text, '\r');
  }
  if (text.find("\u00A0") != std::string::npos) {
    boost::replace_all(text, "\u00A0", " ");
  }
  if (!text.empty() && !text.ends_with('\n')) {
    text += '\n';
  }
  return text;
}

std::optional<double> parse_number(std::string_view text) {
  if (text.starts_with('+')) {
    text.remove_prefix(1);
  }
  double value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error == std::errc::result_out_of_range && end == text.end()) {
    return std::strtod(std::string(text).c_str(), nullptr);  // 0 or infinity
  }
  return error == std::errc() && end == text.end() ? std::optional(value) : std::nullopt;
}

std::optional<double> parse_with_either_mark(std::string_view text) {
  if (text.find(',') == std::string_view::npos) {
    return parse_number(text);
  }
  std::string copy(text);
  std::ranges::replace(copy, ',', '.');
  return parse_number(copy);
}

}  // namespace ohmlens
