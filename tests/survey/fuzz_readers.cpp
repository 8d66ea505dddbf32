// A libFuzzer target for the reader that $OHMLENS_READER names; scripts/fuzz builds and runs it.

#include <unistd.h>
#include <zip.h>

#include <cstdint>
#include <cstdlib>
#include <map>

#include "ohmlens/base/input_error.h"
#include "ohmlens/survey/geometry/geometric_factor.h"
#include "ohmlens/survey/io/formats/line_list.h"
#include "ohmlens/survey/io/formats/readers.h"
#include "ohmlens/survey/io/formats/workbook.h"
#include "ohmlens/survey/io/placement.h"
#include "ohmlens/survey/io/terrain_table.h"
#include "ohmlens/survey/quality/findings.h"

namespace ohmlens {

extern "C" const WorkbookPlugIn ohmlens_plug_in;  // linked in, so that it is instrumented

namespace {

void screen(const Survey& survey) {
  if (!survey.readings.empty() && survey.has_values()) {
    suspect_electrodes(observations_of(survey, flat_geometric_factors(survey)), survey);
  }
}

void read_side_table(std::string_view text) {
  parse_line_list("fuzz", text);
  const PointTable table = parse_point_table("fuzz", text);
  for (const char* rows :
       {"xa xb xm xn r\n0 2.5 5 7.5 -2\n5 7.5 10 12.5 -2\n", "1 3 4 1 2 -2.1\n"}) {
    for (const bool is_terrain : {false, true}) {
      try {
        Survey survey = parse_survey("survey", rows);
        is_terrain ? add_terrain(survey, table, std::nullopt)
                   : place_electrodes(survey, table, std::nullopt);
        screen(survey);
      } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): a refusal is no fault
      }
    }
  }
}

/// Packs the text as the sheet, the strings and the styles of a workbook, whose checksums would
/// stop any change to its own bytes.
void read_as_workbook(std::string_view text) {
  static const std::string file =
      std::filesystem::temp_directory_path() / std::format("ohmlens-fuzz-{}.xlsx", getpid());
  zip_t* const archive = zip_open(file.c_str(), ZIP_CREATE | ZIP_TRUNCATE, nullptr);
  for (const auto& [name, part] : std::map<std::string, std::string_view>{
           {"xl/workbook.xml", R"(<w><sheets><sheet name="s" r:id="1"/></sheets></w>)"},
           {"xl/_rels/workbook.xml.rels", R"(<r><l Id="1" Target="sheet.xml"/></r>)"},
           {"xl/sheet.xml", text},
           {"xl/sharedStrings.xml", text.size() % 2 == 0 ? text : "<s><si><t>xa</t></si></s>"},
           {"xl/styles.xml", text.size() % 2 == 0
                                 ? text
                                 : R"(<s><cellXfs><xf/><xf numFmtId="9"/></cellXfs></s>)"}}) {
    const zip_int64_t index = zip_file_add(
        archive, name.c_str(), zip_source_buffer(archive, part.data(), part.size(), 0), 0);
    zip_set_file_compression(archive, index, ZIP_CM_STORE, 0);
  }
  zip_close(archive);
  screen(parse_survey("fuzz", ohmlens_plug_in.read_xlsx(file).at(0).text));
}

void read_as(const std::string& name, std::string_view text) {
  static const std::map<std::string, Reader> readers{
      {"unified", read_unified},   {"res2dinv", read_res2dinv},
      {"res3dinv", read_res3dinv}, {"named-columns", read_named_columns},
      {"sounding", read_sounding}, {"lund", read_lund},
      {"sting", read_sting},       {"urf", read_urf},
      {"das1", read_das1},         {"sip256", read_sip256},
      {"crtomo", read_crtomo},     {"r2", read_r2},
      {"ubc", read_ubc},           {"e4d", read_e4d}};
  const TextTable table("fuzz", name == "syscal-binary" || name == "xlsx" ? "" : text);
  if (name == "side-tables") {
    read_side_table(text);
  } else if (name == "xlsx") {
    read_as_workbook(text);
  } else if (name == "syscal-binary") {
    screen(checked(read_syscal_binary("fuzz", text, {}), "fuzz", {}));
  } else if (name == "crtomo-mesh") {
    crtomo_electrodes(table, {"fuzz", text.size() % 2 == 0 ? text : "2\n2\n1\n"});
  } else if (name == "pybert") {
    Survey survey = parse_survey("shm", "4\n0 0\n1 0\n2 0\n3 0\n2\n# a b m n\n1 4 2 3\n1 0 2 3\n");
    add_pybert_spectra(survey, table, table);
    screen(checked(survey, "fuzz", {}));
  } else if (name == "columns") {  // the first line is the setting
    const std::size_t end = std::min(text.size(), text.find('\n'));
    screen(parse_survey("fuzz", text.substr(end), {.columns = std::string(text.substr(0, end))}));
  } else if (text.size() % 4 == 0) {  // a quarter of the inputs go through recognition
    screen(parse_survey("fuzz", text));
  } else {
    screen(checked(readers.at(name)(table, {}), "fuzz", {}));
  }
}

}  // namespace
}  // namespace ohmlens

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  static const char* const name = std::getenv("OHMLENS_READER");
  try {
    ohmlens::read_as(name != nullptr ? name : "unified",
                     {reinterpret_cast<const char*>(bytes), size});
  } catch (const ohmlens::InputError&) {
    return 0;  // a refusal is no fault
  }
  return 0;
}
