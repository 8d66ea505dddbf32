#include "ohmlens/survey/io/formats/workbook.h"

#include "ohmlens/base/input_error.h"
#include "ohmlens/base/plug_in.h"
#include "ohmlens/survey/io/formats/foreign_formats.h"
#include "ohmlens/survey/io/formats/text_table.h"

namespace ohmlens {
namespace {

constexpr std::string_view zip_mark = "PK\3\4";
constexpr std::string_view ole_mark = "\xD0\xCF\x11\xE0";

}  // namespace

bool is_workbook(std::string_view opening) {
  return opening.starts_with(zip_mark) || opening.starts_with(ole_mark);
}

std::vector<Sheet> read_workbook(const std::string& file) {
  const auto& reader = plug_in<WorkbookPlugIn>();
  std::vector sheets =
      (opening_of(file).starts_with(zip_mark) ? reader.read_xlsx : reader.read_xls)(file);
  std::erase_if(sheets, [](const Sheet& sheet) {
    return sheet.text.find_first_not_of("\t\n ") == std::string::npos;
  });
  if (sheets.empty()) {
    throw InputError(file, "the workbook is empty");
  }
  return sheets;
}

std::string read_table_text(const std::string& file) {
  if (!is_workbook(opening_of(file))) {
    return read_text(file);
  }
  std::vector sheets = read_workbook(file);
  if (sheets.size() > 1) {
    throw InputError(file, "the workbook has several sheets; save this table in one of its own");
  }
  return std::move(sheets[0].text);
}

}  // namespace ohmlens
