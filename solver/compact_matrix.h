#pragma once

#include "ohmlens/solver/large_matrix.h"

namespace ohmlens {

/// A dense matrix stored by rows in single precision, since its products are bound by memory
/// traffic. Sums are formed in double precision, on threads.
class CompactMatrix : public LargeMatrix {
 public:
  using Storage = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

  explicit CompactMatrix(Storage entries) : entries_(std::move(entries)) {}

  Index n_rows() const override { return entries_.rows(); }
  Index n_columns() const override { return entries_.cols(); }
  RowMatrix product(const Sample* rows, const Columns& x) const override;
  RowMatrix transposed_product(const Sample* rows, const Columns& w) const override;
  /// For one vector, in one pass over the matrix.
  RowMatrix normal_product(const Sample* rows, const RowWeights& weights,
                           const Columns& x) const override;
  RowMatrix diagonal_of_normal(const Sample* rows, const RowWeights& weights) const override;

  /// The diagonal of (T A)' diag(weights) T A.
  Vector combined_normal_diagonal(const SparseMatrix& combinations, const Vector& weights) const;

 private:
  Storage entries_;
};

}  // namespace ohmlens
