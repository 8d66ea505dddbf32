#include "ohmlens/survey/io/formats/mat_file.h"

#include <bit>
#include <cstdint>
#include <cstring>

#include "ohmlens/survey/io/formats/foreign_formats.h"

namespace ohmlens {
namespace {

/// It has no mark, and starts with a variable: its type, rows, columns, whether it is complex, the
/// length of its name, and that name.
bool is_level_4(std::string_view opening) {
  constexpr std::uint32_t longest_name = 64;
  constexpr std::uint32_t big_endian = 1000;
  std::array<std::uint32_t, 5> header{};
  if (opening.size() <= sizeof(header)) {
    return false;
  }
  std::memcpy(header.data(), opening.data(), sizeof(header));
  auto& [type, n_rows, n_columns, is_complex, length] = header;
  if (length > longest_name) {
    std::ranges::for_each(header, [](std::uint32_t& word) { word = std::byteswap(word); });
    type -= big_endian;
  }
  return type <= 52 && type % 10 <= 2 && is_complex <= 1 && length > 1 && length <= longest_name &&
         opening.find('\0', sizeof(header)) == sizeof(header) + length - 1;
}

}  // namespace

bool is_mat_file(const std::string& file) {
  const std::string opening = opening_of(file);
  return opening.starts_with("MATLAB") || is_level_4(opening);
}

}  // namespace ohmlens
