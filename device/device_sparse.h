#pragma once

#include "ohmlens/device/device_vector.h"

namespace ohmlens {

/// A sparse matrix on a device, stored by rows.
struct DeviceSparse {
  Index n_columns = 0;
  DeviceArray<int> starts;
  DeviceArray<int> columns;
  DeviceVector values;
  Index longest_row = std::numeric_limits<Index>::max();  // if it is known

  static DeviceSparse of(const Device& device,
                         const Eigen::SparseMatrix<double, Eigen::RowMajor>& matrix);

  Index n_rows() const { return starts.size() - 1; }
  DeviceSparse transposed() const;
  /// Finds `longest_row`, which may speed up the products.
  void measure_rows();
  /// For an X with rows of `width`. The work is shared evenly, whatever the rows' lengths.
  DeviceVector times(const DeviceVector& x, Index width) const {
    return with_values_times(values, x, width);
  }
  DeviceVector with_values_times(const DeviceVector& others, const DeviceVector& x,
                                 Index width) const;
  /// The same for rows of a few entries each, where it is faster.
  DeviceVector short_rows_times(const DeviceVector& x, Index width) const {
    return first_rows_times(n_rows(), x, width);
  }
  DeviceVector first_rows_times(Index count, const DeviceVector& x, Index width) const;

 private:
  SparseView view() const {
    return {n_rows(), n_columns, columns.size(), starts.data(), columns.data(), values.data()};
  }
};

}  // namespace ohmlens
