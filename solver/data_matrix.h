#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "ohmlens/solver/large_matrix.h"

namespace ohmlens {

/// A data set A, dense or sparse, stored by rows. Its products run on threads.
class DataMatrix : public LargeMatrix {
 public:
  /// Row i holds the entries from starts[i] to starts[i + 1], with rising columns.
  struct Sparse {
    std::vector<std::int64_t> starts{0};
    std::vector<std::int32_t> columns;
    std::vector<double> values;
  };
  /// Changes, in place, some consecutive rows of a product, from row `first` of the sample on. It
  /// is called from several threads.
  using RowMap = std::function<void(Index first, Eigen::Map<RowMatrix> products)>;

  /// Stores the matrix dense where that takes less memory.
  DataMatrix(Index n_columns, Sparse entries);
  /// `values` holds row after row.
  DataMatrix(Index n_columns, std::vector<double> values);

  Index n_rows() const override { return n_rows_; }
  Index n_columns() const override { return n_columns_; }
  bool is_dense() const { return entries_.starts.empty(); }
  /// Of a dense matrix, only the values.
  const Sparse& entries() const { return entries_; }
  double bytes() const;

  RowMatrix product(const Sample* rows, const Columns& x) const override;
  RowMatrix transposed_product(const Sample* rows, const Columns& w) const override;
  RowMatrix normal_product(const Sample* rows, const RowWeights& weights,
                           const Columns& x) const override;
  RowMatrix diagonal_of_normal(const Sample* rows, const RowWeights& weights) const override;

  /// Shows A X to `visit`.
  void visit_product(const Sample* rows, const Columns& x, const RowMap& visit) const;
  /// A' f(A X), which reads A from memory only once.
  RowMatrix there_and_back(const Sample* rows, const Columns& x, const RowMap& f) const;
  /// Adds a combination of a few rows, at no cost for the columns that they lack.
  void add_rows(const Sample& rows, const Vector& factors, Vector& sum) const;
  Vector squared_row_norms() const;
  /// The given rows and columns of A' diag(weights) A.
  Matrix gram(const Sample* rows, const Vector& weights, const Coordinates& columns) const;
  /// The inner products of the given rows with each other.
  Matrix row_gram(const Sample& rows) const;

 private:
  enum class Back { none, entries, squares };

  Eigen::Map<const RowMatrix> dense() const {
    return {entries_.values.data(), n_rows_, n_columns_};
  }
  /// An input without rows leaves it to `f` to write the factors.
  RowMatrix sweep(const Sample* rows, const Columns& input, const RowMap& f, Back back) const;
  Matrix dense_gram(const Sample* rows, const Vector& weights, const Coordinates& columns) const;
  Matrix sparse_gram(const Sample* rows, const Vector& weights, const Coordinates& columns) const;

  Index n_rows_;
  Index n_columns_;
  Sparse entries_;
};

/// How many ranges a sum over rows is cut into: each must outweigh its thread and its own copy of
/// the sum, both in multiply-adds.
Index number_of_parts(double operations, double sum_size);

}  // namespace ohmlens
