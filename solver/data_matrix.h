#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "ohmlens/solver/sample.h"

namespace ohmlens {

/// A large matrix A, dense or sparse, stored by rows. Its products run on threads, over all rows
/// (a null `rows`) or over those of a sample, whose weights they leave to the caller.
class DataMatrix {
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

  Index n_rows() const { return n_rows_; }
  Index n_columns() const { return n_columns_; }
  bool is_dense() const { return entries_.starts.empty(); }
  /// Of a dense matrix, only the values.
  const Sparse& entries() const { return entries_; }
  double bytes() const;

  /// Shows A X to `visit`.
  void times(const Sample* rows, const Eigen::Ref<const RowMatrix>& x, const RowMap& visit) const;
  /// A' R, where `fill` writes R.
  RowMatrix transpose_times(const Sample* rows, Index width, const RowMap& fill) const;
  /// A' f(A X), which reads A from memory only once.
  RowMatrix there_and_back(const Sample* rows, const Eigen::Ref<const RowMatrix>& x,
                           const RowMap& f) const;
  /// As `transpose_times`, with each entry of A squared.
  RowMatrix squares_transpose_times(const Sample* rows, Index width, const RowMap& fill) const;
  /// Adds a combination of a few rows, at no cost for the columns that they lack.
  void add_rows(const Sample& rows, const Vector& factors, Vector& sum) const;
  Vector squared_row_norms() const;
  /// The given rows and columns of A' diag(weights) A.
  Matrix gram(const Sample* rows, const Vector& weights, const Coordinates& columns) const;
  /// The inner products of the given rows with each other.
  Matrix row_gram(const Sample& rows) const;

 private:
  enum class Back { none, entries, squares };

  Index count(const Sample* rows) const { return rows ? std::ssize(rows->ids) : n_rows_; }
  Eigen::Map<const RowMatrix> dense() const {
    return {entries_.values.data(), n_rows_, n_columns_};
  }
  RowMatrix sweep(const Sample* rows, const double* x, Index width, const RowMap& f,
                  Back back) const;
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
