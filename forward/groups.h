#pragma once

#include <span>
#include <vector>

#include "ohmlens/base/types.h"

namespace ohmlens {

/// The numbers of items, sorted by their keys.
class Groups {
 public:
  Groups(const std::vector<int>& keys, int n_keys) : first_(n_keys + 2), items_(keys.size()) {
    for (const int key : keys) {
      ++first_[key + 2];
    }
    std::partial_sum(first_.begin(), first_.end(), first_.begin());
    for (int item = 0; item < std::ssize(keys); ++item) {
      items_[first_[keys[item] + 1]++] = item;
    }
  }

  Index size() const { return std::ssize(first_) - 2; }
  /// The items of the keys from `begin` to `end`.
  std::span<const int> of(Index begin, Index end) const {
    return std::span(items_).subspan(first_[begin], first_[end] - first_[begin]);
  }

 private:
  std::vector<int> first_;
  std::vector<int> items_;
};

}  // namespace ohmlens
