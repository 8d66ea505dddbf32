#include <algorithm>
#include <cmath>
#include <format>

#include "ohmlens/base/input_error.h"
#include "ohmlens/base/text.h"
#include "ohmlens/survey/io/formats/columns.h"
#include "ohmlens/survey/io/formats/readers.h"

namespace ohmlens {
namespace {

constexpr std::size_t n_opening_rows = 8;     // of numbers, which tell all formats apart
constexpr int max_opening_lines = 60;         // with the words of an instrument's preamble
constexpr std::size_t max_line_length = 200;  // that is searched for keywords
constexpr int max_numbered_titles = 2;        // titles that start with a number
constexpr int largest_array_code = 20;        // with some room above those of Res2DInv

/// The first rows of numbers, and the words around them.
class Opening {
 public:
  explicit Opening(TextTable table) {
    table.allow_mixed_separators();
    std::size_t n_names = 0;
    std::size_t n_rows = 0;
    for (int count = 0; count < max_opening_lines && n_rows < n_opening_rows && table.next_row();
         ++count) {
      words_ += lower_case(table.text().substr(0, max_line_length));
      if (!table.starts_with_number()) {
        n_names = n_headings(table);
        continue;
      }
      has_header_ |= n_rows == 0 && n_names > 2 && n_names == table.n_numbers();
      for (std::size_t field = 0; field < table.n_numbers(); ++field) {
        rows_.at(n_rows).push_back(parse_cell(table.fields()[field]).value_or(missing));
      }
      ++n_rows;
    }
  }

  bool mentions(std::string_view word) const { return words_.contains(word); }
  /// A name over each number of the first row.
  bool has_header() const { return has_header_; }
  std::size_t width(int row) const { return rows_.at(row).size(); }
  double value(int row, std::size_t field = 0) const {
    return field < width(row) ? rows_.at(row)[field] : missing;
  }
  bool is_whole(int row, std::size_t field, double least, double most = infinity) const {
    const double number = value(row, field);
    return number >= least && number <= most && number == std::floor(number);
  }
  int n_lone() const {
    return static_cast<int>(
        std::ranges::find_if(rows_, [](const auto& row) { return row.size() != 1; }) -
        rows_.begin());
  }

 private:
  /// 0 for a title: its cells have no common delimiter and no known name.
  static std::size_t n_headings(TextTable row) {
    if (row.fields().empty() || row.text().starts_with('!')) {
      return 0;
    }
    for (const char delimiter : {'\t', ';', ','}) {
      if (row.text().contains(delimiter)) {
        row.delimit_by(delimiter);
        return row.fields().size();
      }
    }
    const Columns columns = Columns::of_words(row.text());
    return columns.n_named() > 0 ? columns.size() : 0;
  }

  std::array<std::vector<double>, n_opening_rows> rows_;
  std::string words_;
  bool has_header_ = false;
};

/// A reading's number and those of four electrodes; without a count, the first number is 1.
bool looks_like_r2(const Opening& opening) {
  const int row = opening.n_lone();
  return row <= 1 && (row == 1 || opening.is_whole(0, 0, 0, 1)) && !opening.has_header() &&
         !(opening.value(row + 1) <= opening.value(row)) &&
         std::ranges::all_of(first_numbers(5),
                             [&](int field) { return opening.is_whole(row, field, 0); });
}

/// Its keywords, or a source with the count of its receivers. Bare rows of four positions and a
/// value are its simple format, if the values bear that out.
bool looks_like_ubc(const Opening& opening) {
  const int first = opening.n_lone();
  if (first > 1 || opening.width(first) < 3 || opening.width(first) > 7) {
    return false;
  }
  const auto starts_block = [&](int row) {
    const std::size_t width = opening.width(row);
    const bool are_alike =
        opening.width(row + 1) == width && opening.is_whole(row + 1, width - 1, 1);
    return width % 2 == 1 && width >= 3 && !are_alike && opening.is_whole(row, width - 1, 1) &&
           opening.width(row + 1) + 1 >= width && opening.width(row + 1) <= width + 1;
  };
  return opening.mentions("common_current") || opening.mentions("iptype") ||
         opening.mentions("general format") || opening.mentions("surface format") ||
         (!opening.has_header() &&
          (starts_block(first) || (opening.width(first) == 3 && starts_block(first + 1)) ||
           opening.width(first) == 5 || opening.width(first) == 6));
}

/// Those whose first rows look like these, with the likelier first.
std::vector<Reader> candidates_for(const Opening& opening) {
  constexpr double least_pair = 10'000;  // CRTomo writes A and B as 10000 A + B
  const int n_lone = opening.n_lone();
  const std::size_t width = opening.width(std::min(n_lone, 2));
  const auto is_code = [&](int row) { return opening.is_whole(row, 0, 1, largest_array_code); };
  std::vector<Reader> readers;
  const auto consider = [&](Reader reader, bool is_possible) {
    if (is_possible) {
      readers.push_back(reader);
    }
  };
  const bool is_crtomo = n_lone == 1 && width >= 4 && opening.is_whole(1, 0, least_pair) &&
                         opening.is_whole(1, 1, least_pair);
  consider(read_crtomo, is_crtomo);
  consider(read_res2dinv, (n_lone >= 5 || (n_lone == 2 && opening.mentions("remote"))) &&
                              opening.value(0) > 0 && is_code(1));
  consider(read_res3dinv, (n_lone >= 6 && opening.value(3) > 0 && is_code(4)) ||
                              (n_lone >= 2 && opening.mentions("uniform")));
  consider(read_e4d, n_lone == 1 && width == 5 && opening.value(1) == 1);
  consider(read_unified, !is_crtomo && n_lone >= 1 && opening.is_whole(0, 0, 0) && width <= 4 &&
                             (n_lone == 1 || opening.mentions("#")));
  consider(read_r2, looks_like_r2(opening));
  consider(read_ubc, looks_like_ubc(opening));
  return readers;
}

Reader by_keywords(const TextTable& table, std::string_view text, const ReadOptions& options) {
  constexpr std::size_t n_bytes_searched = 1 << 20;  // a long list of electrodes may come first
  const Opening opening(table);
  const std::string start = lower_case(text.substr(0, n_bytes_searched));
  if (opening.mentions("take-out")) {
    return read_lund;
  }
  if (start.contains("#elec_start") || start.contains("#data_start")) {
    return read_das1;
  }
  if (start.contains(":geometry") && start.contains(":measurements")) {
    return read_urf;
  }
  if (start.contains("[begin layout]") && opening.mentions("sip256")) {
    return read_sip256;
  }
  const bool lists_electrodes = std::ranges::contains(candidates_for(opening), &read_unified);
  if (lists_electrodes && !ColumnNames(options.columns).in_order().empty()) {
    return nullptr;
  }
  if (has_named_columns(table, options)) {
    return read_named_columns;
  }
  if (has_sounding_columns(table, options)) {
    return read_sounding;
  }
  return opening.mentions("records:") && opening.mentions("unit") ? read_sting : nullptr;
}

/// Each reader that the text may be for, with the table at which it starts. A title may start with
/// a number, and the first row may even be one.
struct Trial {
  Reader reader;
  TextTable table;
  bool skips_titles = false;
};

std::vector<Trial> trials_for(const std::string& file, std::string_view text,
                              const ReadOptions& options) {
  TextTable table(file, text);
  for (TextTable ahead = table; ahead.next_row() && ahead.line() <= options.header_rows;) {
    table = ahead;
  }
  if (const Reader reader = by_keywords(table, text, options)) {
    return {{reader, table}};
  }
  std::vector<Trial> trials;
  for (int n_titles = 0; n_titles <= max_numbered_titles; ++n_titles) {
    for (const Reader reader : candidates_for(Opening(table))) {
      trials.push_back({reader, table, n_titles > 0});
    }
    TextTable first = table;
    TextTable next = table;
    next.allow_mixed_separators();
    if (!first.next_fields() || !next.next_numbers() || !table.next_numbers()) {
      break;
    }
    const bool is_first = n_titles == 0 && first.line() == next.line();
    if (next.n_numbers() == next.fields().size() && (next.n_numbers() > 1 || !is_first)) {
      break;
    }
    if (next.next_numbers() && next.n_numbers() > 4) {
      break;  // it is a count, which the rows belie
    }
  }
  return trials;
}

/// The first reader that takes the text. If none does, the error is of the one that got furthest.
Survey by_trial(const std::string& file, std::string_view text, const ReadOptions& options) {
  constexpr int least_lead = 2;  // in lines; without a title's excuse, a later trial needs it
  std::optional<InputError> furthest;
  for (const auto& [reader, table, skips_titles] : trials_for(file, text, options)) {
    try {
      return reader(table, options);
    } catch (const InputError& error) {
      if (!furthest || error.line() > furthest->line() + (skips_titles ? least_lead : 0)) {
        furthest = error;
      }
    }
  }
  if (furthest) {
    throw InputError(*furthest);
  }
  throw InputError(
      file, options.columns.empty()
                ? "this is none of the known formats; if it is a table, say what its columns hold, "
                  "as in --set 'Data/Columns=xa, xb, xm, xn, u/mV, i/mA'"
                : "with Data/Columns, the columns still do not give the electrodes as a, b, m, n, "
                  "as xa, xb, xm, xn, or as ab/2 and mn/2");
}

void refuse_unused(const ReadOptions& options, const Survey& survey) {
  const auto is_among = [&](std::initializer_list<std::string_view> formats) {
    return std::ranges::contains(formats, survey.format);
  };
  if (!options.columns.empty() &&
      is_among({"abem-lund", "agi-stg", "agi-urf", "das1", "sip256", "ubc", "e4d", "crtomo"})) {
    throw InputError(survey.file,
                     std::format("the columns of the {} format are fixed; Data/Columns applies to "
                                 "tables, and to the unified, R2 and Res2DInv formats",
                                 survey.format));
  }
  if (!options.site.empty() && !survey.is_sounding()) {
    throw InputError(survey.file, "Data/Site applies to tables of soundings, and this is none");
  }
}

}  // namespace

bool is_known_format(const std::string& file, std::string_view text, const ReadOptions& options) {
  return !trials_for(file, text, options).empty();
}

Survey parse_survey(const std::string& file, std::string_view text, const ReadOptions& options) {
  if (!TextTable(file, text).next_row()) {
    throw InputError(file, "the file is empty");
  }
  Survey survey = by_trial(file, text, options);
  survey.file = file;
  refuse_unused(options, survey);
  return checked(std::move(survey), file, options);
}

}  // namespace ohmlens
