#pragma once

#include <cstdint>
#include <span>

#include "ohmlens/survey/survey.h"

namespace ohmlens {

/// The same for all quadrupoles that reciprocity makes equal.
std::uint64_t repeat_key(const Quadrupole& electrodes);

/// Groups the readings that reciprocity makes equal: the same two pairs of electrodes, in either
/// role and with either polarity.
class Repeats {
 public:
  explicit Repeats(const std::vector<Reading>& readings);

  int size() const { return static_cast<int>(starts_.size()) - 1; }
  /// The readings of a group, in the file's order.
  std::span<const int> operator[](int group) const {
    return {members_.begin() + starts_[group], members_.begin() + starts_[group + 1]};
  }
  /// A reading times its sign is the same throughout a group.
  double sign(int reading) const { return (orientations_[reading] & 1) != 0 ? -1 : 1; }
  /// Whether two readings of a group have exchanged the roles of their pairs.
  bool are_reciprocal(int first, int second) const {
    return ((orientations_[first] ^ orientations_[second]) & 2) != 0;
  }

 private:
  std::vector<int> members_;
  std::vector<int> starts_;
  std::vector<char> orientations_;
};

}  // namespace ohmlens
