#pragma once

#include "ohmlens/base/types.h"

namespace ohmlens {

/// A dense matrix A stored by rows in single precision, since its products are bound by memory
/// traffic. Sums are formed in double precision, on threads.
class CompactMatrix {
 public:
  using Storage = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

  explicit CompactMatrix(Storage entries) : entries_(std::move(entries)) {}

  Vector times(const Vector& v) const;
  Vector transpose_times(const Vector& w) const;
  /// A' diag(weights) A v, in one pass over A.
  Vector normal_times(const Vector& weights, const Vector& v) const;
  /// The diagonal of A' diag(weights) A.
  Vector normal_diagonal(const Vector& weights) const;
  /// The same for T A.
  Vector combined_normal_diagonal(const SparseMatrix& combinations, const Vector& weights) const;
  Matrix times_columns(const Matrix& v) const;
  Matrix transpose_times_columns(const Matrix& w) const;

 private:
  Storage entries_;
};

}  // namespace ohmlens
