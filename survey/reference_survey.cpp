#include "ohmlens/survey/reference_survey.h"

namespace ohmlens {

Survey square_reference_survey(int cells_per_side) {
  Survey survey{.file = "reference case", .format = "generated"};
  const double cell = 1.0 / cells_per_side;
  for (const double x : {0.0, 1.0}) {
    for (int node = 2; node < cells_per_side; node += 2) {
      survey.electrodes.emplace_back(x, node * cell, 0);
    }
  }
  const int first_receiver = static_cast<int>(survey.electrodes.size());
  for (const double y : {0.0, 1.0}) {
    for (int node = 1; node < cells_per_side; ++node) {
      survey.electrodes.emplace_back(node * cell, y, 0);
    }
  }
  for (int a = 0; a < first_receiver / 2; ++a) {
    for (int b = first_receiver / 2; b < first_receiver; ++b) {
      for (int m = first_receiver; m < std::ssize(survey.electrodes); ++m) {
        survey.readings.push_back({.electrodes = {a, b, m, remote}});
      }
    }
  }
  return survey;
}

}  // namespace ohmlens
