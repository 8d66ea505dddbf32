#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace ohmlens {

struct Sheet {
  std::string name;
  /// A line for each row, with tabs between the cells. A percentage has its sign.
  std::string text;
};

/// Whether the file starts as a zip archive or an OLE document, as .xlsx and .xls do.
bool is_workbook(std::string_view opening);

/// Those that have a cell. Throws an InputError if there is none.
std::vector<Sheet> read_workbook(const std::string& file);

/// A text file, or the only sheet of a workbook.
std::string read_table_text(const std::string& file);

struct WorkbookPlugIn {
  static constexpr auto name = "workbook";

  std::vector<Sheet> (*read_xlsx)(const std::string& file);
  std::vector<Sheet> (*read_xls)(const std::string& file);
};

}  // namespace ohmlens
