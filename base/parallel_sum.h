#pragma once

#include <vector>

#include "ohmlens/base/parallel.h"
#include "ohmlens/base/types.h"

namespace ohmlens {

/// Cuts `count` items into `n_parts` ranges, runs add(begin, end, sum) on each with a zeroed sum of
/// its own, and adds those up in the same order for any number of threads.
template <class Sum, class Add>
Sum parallel_sum(Index count, Index n_parts, Index rows, Index columns, const Add& add) {
  std::vector<Sum> sums(n_parts);
  parallel_for(n_parts, [&](Index part) {
    sums[part].setZero(rows, columns);
    add(count * part / n_parts, count * (part + 1) / n_parts, sums[part]);
  });
  for (Index part = 1; part < n_parts; ++part) {
    sums[0] += sums[part];
  }
  return std::move(sums[0]);
}

}  // namespace ohmlens
