#pragma once

#include "ohmlens/base/types.h"

namespace ohmlens {

/// An image lists its pixels row by row from the top, and within a row lane by lane. That of a
/// profile has one lane. Triples are in the order row, lane, column.
struct ImageShape {
  int rows;
  int lanes;
  int columns;

  Index row_size() const { return Index{lanes} * columns; }
  Index size() const { return rows * row_size(); }
  Index pixel(int row, int lane, int column) const {
    return (Index{row} * lanes + lane) * columns + column;
  }
  Eigen::Array3i place(Index pixel) const {
    return Eigen::Array3<Index>(pixel / row_size(), pixel / columns % lanes, pixel % columns)
        .cast<int>();
  }
  Eigen::Array3d middle(Index pixel) const { return place(pixel).cast<double>() + 0.5; }
};

}  // namespace ohmlens
