#pragma once

#include <mutex>

#include "ohmlens/base/memory.h"
#include "ohmlens/base/parallel.h"
#include "ohmlens/base/types.h"

namespace ohmlens {

/// The image of each column, on threads.
inline Matrix by_columns(const Matrix& columns, const std::function<Vector(const Vector&)>& map) {
  if (columns.cols() == 0) {
    return columns;
  }
  const Vector first = map(columns.col(0));
  Matrix images(first.size(), columns.cols());
  images.col(0) = first;
  parallel_for(columns.cols() - 1, [&](Index j) { images.col(j + 1) = map(columns.col(j + 1)); });
  return images;
}

using ColumnsMap = std::function<Matrix(const Matrix&)>;

/// The same for a map that is faster on several columns at once.
inline Matrix by_strips(const Matrix& columns, const ColumnsMap& map) {
  constexpr Index width = 32;
  if (columns.cols() <= width) {
    return map(columns);
  }
  Matrix images;
  std::once_flag is_sized;
  parallel_ranges(columns.cols(), width, [&](Index begin, Index end) {
    const Matrix strip = map(columns.middleCols(begin, end - begin));
    std::call_once(is_sized, [&] {
      images.resize(strip.rows(), columns.cols());
      prefer_huge_pages(images);
    });
    images.middleCols(begin, end - begin) = strip;
  });
  return images;
}

}  // namespace ohmlens
