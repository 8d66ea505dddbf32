#pragma once

#include <functional>
#include <map>
#include <string>

namespace ohmlens {

/// Contents by file name.
using Files = std::map<std::string, std::string>;

/// Takes the name and the contents of each file, from any thread.
using FileSink = std::function<void(const std::string&, const std::string&)>;

/// A file that a run has read.
struct InputFile {
  std::string path;  // from the result's folder
  std::string absolute_path;
  std::string sha256;
};

/// Bytes that are not UTF-8, as in a Latin-1 file name, become U+FFFD.
std::string valid_utf8(const std::string& text);

/// For HTML and XML, where it then stays text.
std::string as_markup(const std::string& text);

/// For a table, where a spreadsheet then takes it for neither several cells nor a formula.
std::string as_cell(const std::string& text);

std::string in_base64(std::string_view bytes);

}  // namespace ohmlens
