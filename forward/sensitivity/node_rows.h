#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "ohmlens/base/types.h"

namespace ohmlens {

/// Rows of 16 entries for some of the readings. An entry is a 16-bit multiple of its row's unit,
/// since products take as long as reading them. Sums are in double precision, so that the two
/// products are exact transposes.
struct NodeRows {
  static constexpr int length = 16;
  struct Row {
    /// Times the unit, word i is entry i, and word i shifted left by 16 bits is entry i + 8.
    std::array<std::int32_t, length / 2> words;
    float unit;
    int reading;
  };

  std::vector<Row> rows;

  /// Adds their products with `length` aligned values to the sums of the readings.
  void add_times(const double* v, double* sums) const;
  /// Writes their transpose times w to `length` aligned values.
  void weigh(const Vector& w, double* result) const;

  // The same for several vectors.
  void add_times(const Eigen::Ref<const RowMatrix>& v, RowMatrix& sums) const;
  void weigh(const RowMatrix& w, Eigen::Ref<RowMatrix> result) const;

  /// Their transpose times diag(weights) times them.
  Eigen::Matrix<double, length, length> normal_matrix(const Vector& weights) const;
};

}  // namespace ohmlens
