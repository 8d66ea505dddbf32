#include "ohmlens/survey/io/file_dates.h"

#include <fstream>
#include <sstream>

#include "ohmlens/base/text.h"

namespace ohmlens {

SpelledDate date_of_file(const std::filesystem::path& file) {
  constexpr std::size_t head_bytes = 8000;
  std::error_code ignored;
  if (const SpelledDate date = find_date(file.filename());
      date || !std::filesystem::is_regular_file(file, ignored)) {
    return date;
  }
  std::string head(head_bytes, ' ');
  std::ifstream(file, std::ios::binary).read(head.data(), head_bytes);
  std::istringstream lines(lower_case(head));
  bool follows_heading = false;
  for (std::string line; std::getline(lines, line);) {
    const std::size_t word =
        std::min({line.find("date"), line.find("time"), line.find("survey period")});
    const bool has_word = word != std::string::npos && !line.substr(0, word).contains("ware ");
    const SpelledDate date = line.contains("survey period") || has_word
                                 ? find_date(line.substr(word), line.contains(':'))
                             : follows_heading ? find_date(line, false)
                                               : SpelledDate();
    if (date) {
      return date;
    }
    follows_heading = has_word;
  }
  return {};
}

}  // namespace ohmlens
