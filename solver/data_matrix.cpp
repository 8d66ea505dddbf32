#include "ohmlens/solver/data_matrix.h"

#include <algorithm>
#include <bit>

#include "ohmlens/base/parallel_sum.h"
#include "ohmlens/base/simd.h"

namespace ohmlens {
namespace {

/// Some consecutive rows of a sample, few enough to stay in the cache.
struct Chunk {
  const Sample* rows;
  Index first;
  Index size;

  Index row(Index i) const { return rows ? static_cast<Index>(rows->ids[first + i]) : first + i; }
};

OHMLENS_SIMD_KERNEL void sparse_times(const DataMatrix::Sparse& a, Chunk chunk, const double* x,
                                      Index width, double* __restrict products) {
  const std::int32_t* columns = a.columns.data();
  const double* values = a.values.data();
  for (Index i = 0; i < chunk.size; ++i, products += width) {
    const Index begin = a.starts[chunk.row(i)];
    const Index end = a.starts[chunk.row(i) + 1];
    if (width == 1) {
      double sum = 0;
#pragma omp simd simdlen(1) reduction(+ : sum)  // rows are too short for gathers to pay
      for (Index entry = begin; entry < end; ++entry) {
        sum += values[entry] * x[columns[entry]];
      }
      *products = sum;
      continue;
    }
    std::fill_n(products, width, 0.0);
    for (Index entry = begin; entry < end; ++entry) {
      for (Index j = 0; j < width; ++j) {
        products[j] += values[entry] * x[columns[entry] * width + j];
      }
    }
  }
}

OHMLENS_SIMD_KERNEL void add_sparse_rows(const DataMatrix::Sparse& a, Chunk chunk,
                                         const double* factors, Index width, bool squares,
                                         double* __restrict sum) {
  const std::int32_t* columns = a.columns.data();
  const double* values = a.values.data();
  for (Index i = 0; i < chunk.size; ++i, factors += width) {
    const Index end = a.starts[chunk.row(i) + 1];
    for (Index entry = a.starts[chunk.row(i)]; entry < end; ++entry) {
      const double value = squares ? values[entry] * values[entry] : values[entry];
      if (width == 1) {
        sum[columns[entry]] += value * *factors;
        continue;
      }
      for (Index j = 0; j < width; ++j) {
        sum[columns[entry] * width + j] += value * factors[j];
      }
    }
  }
}

/// Rows of a sample are copied together, so that BLAS can take them at once.
Eigen::Map<const RowMatrix> dense_rows(const Eigen::Map<const RowMatrix>& a, Chunk chunk,
                                       RowMatrix& buffer) {
  if (chunk.rows == nullptr) {
    return {a.row(chunk.first).data(), chunk.size, a.cols()};
  }
  buffer.resize(chunk.size, a.cols());
  for (Index i = 0; i < chunk.size; ++i) {
    buffer.row(i) = a.row(chunk.row(i));
  }
  return {buffer.data(), chunk.size, a.cols()};
}

}  // namespace

Index number_of_parts(double operations, double sum_size) {
  return std::bit_floor(
      static_cast<std::uint64_t>(std::clamp(operations / (20'000 + 8 * sum_size), 1.0, 16.0)));
}

DataMatrix::DataMatrix(Index n_columns, std::vector<double> values)
    : n_rows_(std::ssize(values) / n_columns),
      n_columns_(n_columns),
      entries_{{}, {}, std::move(values)} {}

DataMatrix::DataMatrix(Index n_columns, Sparse entries)
    : n_rows_(std::ssize(entries.starts) - 1), n_columns_(n_columns), entries_(std::move(entries)) {
  if (bytes() < static_cast<double>(n_rows_) * n_columns_ * sizeof(double)) {
    return;
  }
  // No entry moves backwards, so they can spread out in place, from the last.
  auto& [starts, columns, values] = entries_;
  values.resize(n_rows_ * n_columns_);
  for (Index i = n_rows_ - 1; i >= 0; --i) {
    for (Index entry = starts[i + 1] - 1; entry >= starts[i]; --entry) {
      values[i * n_columns_ + columns[entry]] = std::exchange(values[entry], 0);
    }
  }
  entries_ = {{}, {}, std::move(values)};
}

double DataMatrix::bytes() const {
  return 8.0 * (entries_.values.size() + entries_.starts.size()) + 4.0 * entries_.columns.size();
}

RowMatrix DataMatrix::sweep(const Sample* rows, const Columns& input, const RowMap& f,
                            Back back) const {
  const Index width = input.cols();
  const RowMatrix packed = input.outerStride() == width ? RowMatrix() : RowMatrix(input);
  const double* x = input.rows() == 0 ? nullptr : packed.size() > 0 ? packed.data() : input.data();
  const Index chunk_size =
      is_dense() ? std::clamp<Index>(32'768 / n_columns_, width > 1 ? 64 : 8, 512) : 512;
  const Index sum_rows = back == Back::none ? 0 : n_columns_;
  const double row_cost = 8 + static_cast<double>(entries_.values.size()) / n_rows_;
  const auto add = [&](Index begin, Index end, RowMatrix& sum) {
    RowMatrix storage(std::min(chunk_size, end - begin), width);
    RowMatrix buffer;
    for (Index first = begin; first < end; first += chunk_size) {
      const Chunk chunk{rows, first, std::min(chunk_size, end - first)};
      Eigen::Map<RowMatrix> products(storage.data(), chunk.size, width);
      if (!is_dense()) {
        if (x != nullptr) {
          sparse_times(entries_, chunk, x, width, products.data());
        }
        f(first, products);
        if (back != Back::none) {
          add_sparse_rows(entries_, chunk, products.data(), width, back == Back::squares,
                          sum.data());
        }
        continue;
      }
      const Eigen::Map<const RowMatrix> block = dense_rows(dense(), chunk, buffer);
      if (x != nullptr) {
        products.noalias() = block * Eigen::Map<const RowMatrix>(x, n_columns_, width);
      }
      f(first, products);
      if (back == Back::squares) {
        buffer = block.cwiseAbs2();
        sum.noalias() += buffer.transpose() * products;
      } else if (back == Back::entries) {
        sum.noalias() += block.transpose() * products;
      }
    }
  };
  return parallel_sum<RowMatrix>(count(rows),
                                 number_of_parts(count(rows) * row_cost * width, sum_rows * width),
                                 sum_rows, width, add);
}

void DataMatrix::visit_product(const Sample* rows, const Columns& x, const RowMap& visit) const {
  sweep(rows, x, visit, Back::none);
}

RowMatrix DataMatrix::there_and_back(const Sample* rows, const Columns& x, const RowMap& f) const {
  return sweep(rows, x, f, Back::entries);
}

RowMatrix DataMatrix::product(const Sample* rows, const Columns& x) const {
  RowMatrix result(count(rows), x.cols());
  visit_product(rows, x, [&](Index first, const Eigen::Map<RowMatrix>& products) {
    result.middleRows(first, products.rows()) = products;
  });
  return result;
}

RowMatrix DataMatrix::transposed_product(const Sample* rows, const Columns& w) const {
  const auto fill = [&](Index first, Eigen::Map<RowMatrix> factors) {
    factors = w.middleRows(first, factors.rows());
  };
  return sweep(rows, RowMatrix(0, w.cols()), fill, Back::entries);
}

RowMatrix DataMatrix::normal_product(const Sample* rows, const RowWeights& weights,
                                     const Columns& x) const {
  // NOLINTNEXTLINE(performance-unnecessary-value-param): it is written through
  const auto weigh = [&](Index first, Eigen::Map<RowMatrix> products) {
    weights.apply(first, products);
  };
  return there_and_back(rows, x, weigh);
}

RowMatrix DataMatrix::diagonal_of_normal(const Sample* rows, const RowWeights& weights) const {
  const auto fill = [&](Index first, Eigen::Map<RowMatrix> factors) {
    factors = weights.diagonals(first, factors.rows());
  };
  return sweep(rows, RowMatrix(0, weights.width()), fill, Back::squares);
}

void DataMatrix::add_rows(const Sample& rows, const Vector& factors, Vector& sum) const {
  const Chunk chunk{&rows, 0, factors.size()};
  if (RowMatrix buffer; is_dense()) {
    sum.noalias() += dense_rows(dense(), chunk, buffer).transpose() * factors;
  } else {
    add_sparse_rows(entries_, chunk, factors.data(), 1, false, sum.data());
  }
}

Vector DataMatrix::squared_row_norms() const {
  Vector norms(n_rows_);
  parallel_ranges(n_rows_, 4096, [&](Index begin, Index end) {
    const auto start = [&](Index i) { return is_dense() ? i * n_columns_ : entries_.starts[i]; };
    for (Index i = begin; i < end; ++i) {
      norms[i] =
          Eigen::Map<const Vector>(entries_.values.data() + start(i), start(i + 1) - start(i))
              .squaredNorm();
    }
  });
  return norms;
}

}  // namespace ohmlens
