#include "ohmlens/survey/io/exclusions.h"

#include "ohmlens/survey/io/formats/text_table.h"
#include "ohmlens/survey/io/formats/workbook.h"
#include "ohmlens/survey/survey.h"

namespace ohmlens {

void read_exclusions(const std::string& file, Screening& screening) {
  const std::string text = read_table_text(file);
  for (TextTable table(file, text); table.next_numbers();) {
    const auto electrode = [&](std::size_t field) {
      return table.whole_number(field, max_electrodes, "an electrode") - 1;
    };
    if (table.n_numbers() == 4) {
      screening.excluded_readings.insert({electrode(0), electrode(1), electrode(2), electrode(3)});
    } else if (table.n_numbers() == 1 && electrode(0) != remote) {
      screening.excluded_electrodes.push_back(electrode(0));
    } else {
      table.fail("expected a reading's electrodes a, b, m and n, or one electrode's number from 1");
    }
  }
}

}  // namespace ohmlens
