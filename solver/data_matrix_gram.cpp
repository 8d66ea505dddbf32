#include <algorithm>
#include <tuple>

#include "ohmlens/base/parallel_sum.h"
#include "ohmlens/solver/data_matrix.h"

namespace ohmlens {

Matrix DataMatrix::gram(const Sample* rows, const Vector& weights,
                        const Coordinates& columns) const {
  Matrix sum =
      is_dense() ? dense_gram(rows, weights, columns) : sparse_gram(rows, weights, columns);
  sum.triangularView<Eigen::StrictlyUpper>() = sum.transpose();
  return sum;
}

/// The lower triangle. A small result is threaded over rows, and a large one over its own strips.
Matrix DataMatrix::dense_gram(const Sample* rows, const Vector& weights,
                              const Coordinates& columns) const {
  constexpr Index strip = 256;
  const Index size = columns.size();
  const Index chunk_size = size > 2 * strip ? 1024 : 256;
  const auto add = [&](Index begin, Index end, Matrix& sum) {
    Matrix block;  // a row of A in each column
    for (Index first = begin; first < end; first += chunk_size) {
      block.resize(size, std::min(chunk_size, end - first));
      for (Index i = 0; i < block.cols(); ++i) {
        const double* row = dense().row(rows ? rows->ids[first + i] : first + i).data();
        std::ranges::transform(columns.ids, block.col(i).data(), [&](auto j) { return row[j]; });
      }
      parallel_ranges(size, strip, [&](Index left, Index right) {
        const Matrix weighted = block.middleRows(left, right - left) *
                                weights.segment(first, block.cols()).asDiagonal();
        sum.block(left, left, size - left, right - left).noalias() +=
            block.bottomRows(size - left) * weighted.transpose();
      });
    }
  };
  const Index n_parts =
      size > 2 * strip ? 1 : number_of_parts(count(rows) * size * size / 16.0, size * size);
  return parallel_sum<Matrix>(count(rows), n_parts, size, size, add);
}

/// The lower triangle.
Matrix DataMatrix::sparse_gram(const Sample* rows, const Vector& weights,
                               const Coordinates& columns) const {
  const Index size = columns.size();
  std::vector<std::int32_t> place_of(n_columns_, -1);
  for (Index j = 0; j < size; ++j) {
    place_of[columns.ids[j]] = j;
  }
  const auto add = [&](Index begin, Index end, Matrix& sum) {
    std::vector<std::int32_t> places(size + 1);
    std::vector<double> values(size + 1);
    for (Index i = begin; i < end; ++i) {
      const Index row = rows ? rows->ids[i] : i;
      Index n_kept = 0;
      for (Index entry = entries_.starts[row]; entry < entries_.starts[row + 1]; ++entry) {
        places[n_kept] = place_of[entries_.columns[entry]];
        values[n_kept] = entries_.values[entry];
        n_kept += places[n_kept] >= 0 ? 1 : 0;
      }
      for (Index a = 0; a < n_kept; ++a) {
        double* column = sum.col(places[a]).data();
        const double factor = weights[i] * values[a];
        for (Index b = a; b < n_kept; ++b) {
          column[places[b]] += factor * values[b];
        }
      }
    }
  };
  const double row_size = static_cast<double>(entries_.values.size()) / n_rows_;
  const double kept = row_size * size / n_columns_;
  const Index n_parts = number_of_parts(count(rows) * (row_size + kept * kept / 2), size * size);
  const auto affordable = static_cast<Index>(2 + bytes() / (32.0 * size * size));
  return parallel_sum<Matrix>(count(rows), std::min(n_parts, affordable), size, size, add);
}

Matrix DataMatrix::row_gram(const Sample& rows) const {
  if (is_dense()) {
    const RowMatrix block = dense()(rows.ids, Eigen::all);
    return block * block.transpose();
  }
  std::vector<std::tuple<std::int32_t, Index, double>> by_column;
  for (Index i = 0; i < count(&rows); ++i) {
    for (Index entry = entries_.starts[rows.ids[i]]; entry < entries_.starts[rows.ids[i] + 1];
         ++entry) {
      by_column.emplace_back(entries_.columns[entry], i, entries_.values[entry]);
    }
  }
  std::ranges::sort(by_column);
  Matrix products = Matrix::Zero(count(&rows), count(&rows));
  for (auto a = by_column.begin(); a != by_column.end(); ++a) {
    const auto [column, i, value] = *a;
    for (auto b = a; b != by_column.end() && std::get<0>(*b) == column; ++b) {
      products(std::get<1>(*b), i) += value * std::get<2>(*b);
    }
  }
  return products.selfadjointView<Eigen::Lower>();
}

}  // namespace ohmlens
