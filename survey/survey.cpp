#include "ohmlens/survey/survey.h"

#include <algorithm>
#include <cmath>

namespace ohmlens {

bool Survey::has_values() const {
  return std::ranges::any_of(readings, [](const Reading& reading) {
    return std::isnormal(reading.resistance) || std::isnormal(reading.apparent_resistivity);
  });
}

std::vector<PolePair> pole_pairs(const Quadrupole& electrodes) {
  const auto [a, b, m, n] = electrodes;
  std::vector<PolePair> pairs{{a, m, 1}, {a, n, -1}, {b, m, -1}, {b, n, 1}};
  std::erase_if(pairs,
                [](PolePair pair) { return pair.source == remote || pair.receiver == remote; });
  return pairs;
}

bool is_measurable(const Quadrupole& electrodes, const std::vector<Position>& positions) {
  const auto all = electrodes.all();
  for (int i = 0; i < 4; ++i) {
    for (int j = 0; j < i; ++j) {
      if (all[i] != remote && all[j] != remote && positions[all[i]] == positions[all[j]]) {
        return false;
      }
    }
  }
  return electrodes.a != electrodes.b && electrodes.m != electrodes.n;
}

}  // namespace ohmlens
