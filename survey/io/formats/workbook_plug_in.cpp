#include <boost/algorithm/string/replace.hpp>
#include <freexl.h>
#include <pugixml.hpp>
#include <zip.h>

#include <algorithm>
#include <format>
#include <map>
#include <memory>
#include <ranges>
#include <set>

#include "ohmlens/base/input_error.h"
#include "ohmlens/survey/io/formats/text_table.h"
#include "ohmlens/survey/io/formats/workbook.h"

namespace ohmlens {
namespace {

/// Lays cells out as text, row by row and from the left.
class SheetText {
 public:
  explicit SheetText(std::string file) : file_(std::move(file)) {}

  void put(std::size_t row, std::size_t column, std::string cell) {
    constexpr std::size_t max_rows = 1 << 20;  // Excel's limits
    constexpr std::size_t max_columns = 1 << 14;
    if (cell.empty()) {
      return;
    }
    if (std::pair(row, column) < std::pair(row_, column_) || row >= max_rows ||
        column >= max_columns || text_.size() > max_file_bytes) {
      throw InputError(file_, std::format("the workbook is damaged, or a sheet passes the limit of "
                                          "{} MiB",
                                          max_file_bytes >> 20));
    }
    text_.append(row - row_, '\n');
    text_.append(row > row_ ? column : column - column_, '\t');
    std::tie(row_, column_) = std::pair(row, column);
    std::ranges::replace_if(cell, [](unsigned char c) { return c < ' '; }, ' ');
    boost::replace_all(cell, "\u00A0", " ");
    text_ += cell;
  }
  std::string finished() { return std::move(text_) + '\n'; }

 private:
  std::string file_;
  std::string text_;
  std::size_t row_ = 0;
  std::size_t column_ = 0;
};

/// Whatever their prefix, since writers differ on it.
std::vector<pugi::xml_node> children(pugi::xml_node parent, std::string_view name) {
  std::vector<pugi::xml_node> found;
  for (const pugi::xml_node node : parent) {
    const std::string_view own = node.name();
    if (own.substr(own.find(':') + 1) == name) {
      found.push_back(node);
    }
  }
  return found;
}

pugi::xml_node child(pugi::xml_node parent, std::string_view name) {
  const std::vector found = children(parent, name);
  return found.empty() ? pugi::xml_node() : found[0];
}

/// Of a string, which may come in runs of different fonts.
std::string text_in(pugi::xml_node string) {
  std::string text = child(string, "t").child_value();
  for (const pugi::xml_node run : children(string, "r")) {
    text += child(run, "t").child_value();
  }
  return text;
}

/// A zip archive of XML parts.
class Xlsx {
 public:
  explicit Xlsx(std::string file)
      : file_(std::move(file)),
        archive_(zip_open(file_.c_str(), ZIP_RDONLY, nullptr), zip_discard) {
    if (!archive_) {
      throw InputError(file_, "the workbook or zip archive is damaged or cut short");
    }
  }

  std::vector<Sheet> sheets() {
    const pugi::xml_document book = part("xl/workbook.xml");
    if (book.document_element().empty()) {
      throw InputError(file_,
                       "this is a zip archive, but no .xlsx workbook; unpack it, or save its "
                       "table as .xlsx or as text");
    }
    const pugi::xml_document strings = part("xl/sharedStrings.xml");
    strings_.assign_range(children(strings.document_element(), "si") |
                          std::views::transform(text_in));
    read_styles();
    const pugi::xml_document links = part("xl/_rels/workbook.xml.rels");
    std::map<std::string, std::string> targets;
    for (const pugi::xml_node link : links.document_element()) {
      const std::string target = link.attribute("Target").value();
      targets[link.attribute("Id").value()] =
          target.starts_with('/') ? target.substr(1) : "xl/" + target;
    }
    std::vector<Sheet> all;
    for (const pugi::xml_node sheet : children(child(book.document_element(), "sheets"), "sheet")) {
      const pugi::xml_attribute id = sheet.find_attribute(
          [](pugi::xml_attribute each) { return std::string_view(each.name()).ends_with(":id"); });
      all.push_back({sheet.attribute("name").value(), text_of(part(targets[id.value()]))});
    }
    return all;
  }

 private:
  /// Empty if there is none.
  pugi::xml_document part(const std::string& name) {
    pugi::xml_document document;
    zip_stat_t entry{};
    if (zip_stat(archive_.get(), name.c_str(), 0, &entry) != 0) {
      return document;
    }
    if (entry.size > max_file_bytes - n_bytes_read_) {
      throw InputError(file_, std::format("unpacked, the workbook passes the limit of {} MiB",
                                          max_file_bytes >> 20));
    }
    n_bytes_read_ += entry.size;
    std::string bytes(entry.size + 1, '\0');  // reading past the end verifies the checksum
    const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> stream(
        zip_fopen(archive_.get(), name.c_str(), 0), zip_fclose);
    if (!stream ||
        std::cmp_not_equal(zip_fread(stream.get(), bytes.data(), bytes.size()), entry.size) ||
        zip_error_code_zip(zip_file_get_error(stream.get())) != ZIP_ER_OK ||
        document.load_buffer(bytes.data(), entry.size).status != pugi::status_ok) {
      throw InputError(file_, std::format("the workbook's part {} is damaged", name));
    }
    return document;
  }

  /// A cell that shows 2.5% holds 0.025.
  void read_styles() {
    const pugi::xml_document styles = part("xl/styles.xml");
    std::set<int> of_percentages{9, 10};  // built in
    for (const pugi::xml_node format : child(styles.document_element(), "numFmts")) {
      const std::string_view code = format.attribute("formatCode").value();
      if (code.contains('%') && !code.contains('"') && !code.contains("\\%")) {
        of_percentages.insert(format.attribute("numFmtId").as_int());
      }
    }
    for (const pugi::xml_node style : child(styles.document_element(), "cellXfs")) {
      shows_percent_.push_back(of_percentages.contains(style.attribute("numFmtId").as_int()));
    }
  }

  std::string value_of(pugi::xml_node cell) const {
    const std::string_view type = cell.attribute("t").value();
    const pugi::xml_text value = child(cell, "v").text();
    if (type == "s") {
      if (value.as_uint() >= strings_.size()) {
        throw InputError(file_, "the workbook is damaged: a cell names a string that it lacks");
      }
      return strings_[value.as_uint()];
    }
    const std::optional<double> number =
        type.empty() || type == "n" ? parse_number(value.get()) : std::nullopt;
    const unsigned style = cell.attribute("s").as_uint();
    return type == "inlineStr" ? text_in(child(cell, "is"))
           : !number           ? value.get()
           : style < shows_percent_.size() && shows_percent_[style]
               ? std::format("{:.15g}%", 100 * *number)
               : cell_text(*number);
  }

  std::string text_of(const pugi::xml_document& sheet) const {
    constexpr std::size_t longest_column_name = 3;
    SheetText text(file_);
    unsigned row = 0;
    for (const pugi::xml_node cells :
         children(child(sheet.document_element(), "sheetData"), "row")) {
      row = cells.attribute("r").as_uint(row + 1);
      std::size_t column = 0;
      for (const pugi::xml_node cell : children(cells, "c")) {
        const std::string_view place = cell.attribute("r").value();  // such as H30
        column = place.empty() ? column + 1 : 0;
        for (const char letter :
             place.substr(0, std::min(longest_column_name, place.find_first_of("0123456789")))) {
          column = 26 * column + letter - 'A' + 1;
        }
        text.put(row - 1, column - 1, value_of(cell));
      }
    }
    return text.finished();
  }

  std::string file_;
  std::unique_ptr<zip_t, decltype(&zip_discard)> archive_;
  std::size_t n_bytes_read_ = 0;
  std::vector<std::string> strings_;
  std::vector<bool> shows_percent_;  // by style
};

std::vector<Sheet> read_xlsx(const std::string& file) { return Xlsx(file).sheets(); }

std::string text_of_xls(const FreeXL_CellValue& cell) {
  switch (cell.type) {
    case FREEXL_CELL_INT:
      return std::to_string(cell.value.int_value);
    case FREEXL_CELL_DOUBLE:
      return cell_text(cell.value.double_value);
    case FREEXL_CELL_NULL:
      return "";
    default:
      return cell.value.text_value != nullptr ? cell.value.text_value : "";
  }
}

std::vector<Sheet> read_xls(const std::string& file) {
  const auto check = [&](int status) {
    if (status != FREEXL_OK) {
      throw InputError(file,
                       "this is no .xls workbook, or a damaged or protected one; save its "
                       "table as .xlsx or as text");
    }
  };
  const void* handle = nullptr;
  const int status = freexl_open(file.c_str(), &handle);
  const std::unique_ptr<const void, decltype(&freexl_close)> book(handle, freexl_close);
  check(status);
  unsigned count = 0;
  check(freexl_get_info(handle, FREEXL_BIFF_SHEET_COUNT, &count));
  std::vector<Sheet> sheets;
  for (unsigned short sheet = 0; sheet < static_cast<unsigned short>(count); ++sheet) {
    const char* name = nullptr;
    unsigned n_rows = 0;
    unsigned short n_columns = 0;
    check(freexl_get_worksheet_name(handle, sheet, &name));
    check(freexl_select_active_worksheet(handle, sheet));
    check(freexl_worksheet_dimensions(handle, &n_rows, &n_columns));
    SheetText text(file);
    for (unsigned row = 0; row < n_rows; ++row) {
      for (unsigned short column = 0; column < n_columns; ++column) {
        FreeXL_CellValue cell{};
        check(freexl_get_cell_value(handle, row, column, &cell));
        text.put(row, column, text_of_xls(cell));
      }
    }
    sheets.push_back({name != nullptr ? name : "", text.finished()});
  }
  return sheets;
}

}  // namespace

extern "C" const WorkbookPlugIn ohmlens_plug_in{read_xlsx, read_xls};

}  // namespace ohmlens
