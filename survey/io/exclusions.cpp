#include "ohmlens/survey/io/exclusions.h"

#include "ohmlens/survey/io/formats/text_table.h"
#include "ohmlens/survey/io/formats/workbook.h"
#include "ohmlens/survey/survey.h"

namespace ohmlens {

void read_exclusions(const std::string& file, Screening& screening) {
  const std::string text = read_table_text(file);
  for (TextTable table(file, text); table.next_fields();) {
    const auto electrode = [&](std::size_t field) {
      return table.whole_number(field, max_electrodes, "an electrode") - 1;
    };
    const std::string first(table.fields()[0]);
    Screening row;
    OptionList list;
    row.declare(list);
    if (table.n_numbers() == 4) {
      screening.excluded_readings.insert({electrode(0), electrode(1), electrode(2), electrode(3)});
    } else if (table.text().find_first_of("0123456789") == std::string_view::npos ||
               (table.line() == 1 && !first.empty() &&
                std::isalpha(static_cast<unsigned char>(first[0])) != 0)) {
      continue;  // a header or a title
    } else if (table.n_numbers() < 2 &&
               std::ranges::find(list.options(), "Data/Exclude electrodes", &Option::key)
                   ->assign(first)) {
      screening.excluded_electrodes.append_range(row.excluded_electrodes);
    } else {
      table.fail(
          "expected a reading's electrodes a, b, m and n; or one electrode, or a run such as "
          "17-20");
    }
  }
}

}  // namespace ohmlens
