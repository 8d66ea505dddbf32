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

}  // namespace ohmlens
