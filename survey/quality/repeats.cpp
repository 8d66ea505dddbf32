#include "ohmlens/survey/quality/repeats.h"

#include <boost/sort/spreadsort/integer_sort.hpp>

#include <algorithm>
#include <cstdint>

namespace ohmlens {
namespace {

/// Numbers the unordered pairs. Pairs of pairs of up to 100,000 electrodes fit in 64 bits.
std::uint64_t pair_number(std::uint64_t i, std::uint64_t j) {
  const auto [low, high] = std::minmax(i, j);
  return (high % 2 == 0 ? high / 2 * (high + 1) : (high + 1) / 2 * high) + low;
}

}  // namespace

std::uint64_t repeat_key(const Quadrupole& electrodes) {
  const auto [a, b, m, n] = electrodes;
  return pair_number(pair_number(a + 1, b + 1), pair_number(m + 1, n + 1));
}

Repeats::Repeats(const std::vector<Reading>& readings)
    : members_(readings.size()), orientations_(readings.size()) {
  std::vector<std::pair<std::uint64_t, int>> keys(readings.size());
  for (int i = 0; i < std::ssize(readings); ++i) {
    const auto [a, b, m, n] = readings[i].electrodes;
    const std::uint64_t source = pair_number(a + 1, b + 1);
    const std::uint64_t receiver = pair_number(m + 1, n + 1);
    keys[i] = {repeat_key(readings[i].electrodes), i};
    orientations_[i] =
        static_cast<char>(((a > b) != (m > n) ? 1 : 0) + (source > receiver ? 2 : 0));
  }
  boost::sort::spreadsort::integer_sort(
      keys.begin(), keys.end(), [](const auto& key, unsigned shift) { return key.first >> shift; });
  for (int i = 0; i < std::ssize(keys); ++i) {
    members_[i] = keys[i].second;
    if (i == 0 || keys[i].first != keys[i - 1].first) {
      starts_.push_back(i);
    }
  }
  starts_.push_back(static_cast<int>(keys.size()));
  for (int group = 0; group < size(); ++group) {
    std::sort(members_.begin() + starts_[group], members_.begin() + starts_[group + 1]);
  }
}

}  // namespace ohmlens
