#include "ohmlens/survey/io/formats/foreign_formats.h"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <regex>

#include "ohmlens/base/input_error.h"
#include "ohmlens/base/text.h"

namespace ohmlens {
namespace {

/// The count of header lines, the version, a name and a date.
bool is_sciospec_frame(std::string_view opening) {
  constexpr std::size_t n_bytes_matched = 200;
  return opening.starts_with('1') && opening.find('\n') <= 3 &&
         std::regex_search(std::string(opening.substr(0, n_bytes_matched)),
                           std::regex(R"(^1\d\r?\n\d\r?\n[^\n]*\n\d{4}\.\d\d\.\d\d)"));
}

}  // namespace

std::string opening_of(const std::string& file) {
  constexpr std::size_t n_bytes = 2048;
  std::string opening;
  if (std::error_code ignored; std::filesystem::is_regular_file(file, ignored)) {
    opening.resize(n_bytes);
    opening.resize(std::ifstream(file, std::ios::binary).read(opening.data(), n_bytes).gcount());
  }
  return opening;
}

void refuse_foreign_format(const std::string& file, std::string_view opening) {
  const std::string extension = lower_case(std::filesystem::path(file).extension().string());
  const std::string words = lower_case(opening);
  const bool is_binary = opening.contains('\0');
  const auto starts_with = [&](std::initializer_list<std::string_view> marks) {
    return std::ranges::any_of(marks, [&](auto mark) { return opening.starts_with(mark); });
  };
  constexpr auto as_matrix =
      "export its voltages as a MAT file or a text matrix, and set Patterns/Currents";
  const std::initializer_list<std::tuple<bool, const char*, const char*>> formats{
      {starts_with({"\x1F\x8B", "BZh9", "\xFD\x37zXZ", "7z\xBC\xAF", "Rar!"}),
       "a compressed archive", "unpack it"},
      {starts_with({"SQLite format"}), "a database, such as a Terrameter LS project",
       "export the task as text with the Terrameter LS Toolbox"},
      {is_binary && extension == ".s4k", "a binary file of an ABEM SAS 4000",
       "convert it to .amp with the instrument's utilities"},
      {starts_with({"%PDF"}), "a PDF document", "save its table as a workbook or as text"},
      {starts_with({"\x89HDF"}), "an HDF5 file", "export its readings as a table"},
      {starts_with({"$MeshFormat"}), "a Gmsh mesh", "name it in Mesh/File, beside a survey"},
      {is_binary && extension == ".get", "a recording of a Goe-MF II", as_matrix},
      {is_binary && extension == ".raw", "a recording of a Sheffield Mk 1", as_matrix},
      {is_sciospec_frame(opening), "a Sciospec EIT frame", as_matrix},
      {words.contains(":header") && words.contains("progid"), "a command file of an AGI SuperSting",
       "its readings are in the .stg file"},
      {extension == ".tx0" && words.starts_with('*'), "a GeoTest file of a Lippmann instrument",
       "export it for Res2DInv"}};
  for (const auto& [matches, name, way_out] : formats) {
    if (matches) {
      throw InputError(file,
                       std::format("this is {}, which is not read as a survey; {}", name, way_out));
    }
  }
}

}  // namespace ohmlens
