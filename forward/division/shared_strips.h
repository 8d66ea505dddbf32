#pragma once

#include "ohmlens/base/by_columns.h"
#include "ohmlens/forward/communicator.h"

namespace ohmlens {

/// As `by_strips`, with each rank mapping its share of the columns. The map must not communicate.
inline Matrix by_shared_strips(const Matrix& columns, const ColumnsMap& map,
                               const Communicator& ranks) {
  if (ranks.size() == 1 || columns.cols() < ranks.size()) {
    return by_strips(columns, map);
  }
  const auto [first, count] = ranks.share_of(columns.cols());
  const Matrix own = by_strips(columns.middleCols(first, count), map);
  Matrix all = Matrix::Zero(own.rows(), columns.cols());
  all.middleCols(first, count) = own;
  return ranks.summed(std::move(all));
}

}  // namespace ohmlens
