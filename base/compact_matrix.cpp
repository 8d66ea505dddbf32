#include "ohmlens/base/compact_matrix.h"

#include <array>

#include "ohmlens/base/parallel.h"
#include "ohmlens/base/simd.h"

namespace ohmlens {
namespace {

OHMLENS_SIMD_KERNEL double dot(const float* row, const double* v, Index size) {
  constexpr Index width = 32;  // independent sums hide the latency of an addition
  std::array<double, width> sums{};
  Index j = 0;
  for (; j + width <= size; j += width) {
    for (Index lane = 0; lane < width; ++lane) {
      sums[lane] += row[j + lane] * v[j + lane];
    }
  }
  for (Index lane = 0; j + lane < size; ++lane) {
    sums[lane] += row[j + lane] * v[j + lane];
  }
  double total = 0;
  for (const double sum : sums) {
    total += sum;
  }
  return total;
}

OHMLENS_SIMD_KERNEL void add_multiple(double factor, const float* row, double* sum, Index size) {
  for (Index j = 0; j < size; ++j) {
    sum[j] += factor * row[j];
  }
}

/// Sums what add_row(i, sum) adds for each row, in an order that is the same for any thread count.
template <class AddRow>
Vector sum_over_rows(const CompactMatrix::Storage& entries, const AddRow& add_row) {
  const Index n_parts = std::clamp<Index>(entries.rows() / 128, 2, 64);
  Matrix sums(entries.cols(), n_parts);
  parallel_for(n_parts, [&](Index part) {
    sums.col(part).setZero();
    for (Index i = entries.rows() * part / n_parts; i < entries.rows() * (part + 1) / n_parts;
         ++i) {
      add_row(i, sums.col(part).data());
    }
  });
  return sums.rowwise().sum();
}

}  // namespace

Vector CompactMatrix::times(const Vector& v) const {
  Vector product(entries_.rows());
  parallel_ranges(entries_.rows(), 128, [&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i) {
      product[i] = dot(entries_.row(i).data(), v.data(), v.size());
    }
  });
  return product;
}

Vector CompactMatrix::transpose_times(const Vector& w) const {
  return sum_over_rows(entries_, [&](Index i, double* sum) {
    add_multiple(w[i], entries_.row(i).data(), sum, entries_.cols());
  });
}

Vector CompactMatrix::normal_times(const Vector& weights, const Vector& v) const {
  return sum_over_rows(entries_, [&](Index i, double* sum) {
    const float* row = entries_.row(i).data();
    add_multiple(weights[i] * dot(row, v.data(), v.size()), row, sum, v.size());
  });
}

Vector CompactMatrix::normal_diagonal(const Vector& weights) const {
  return sum_over_rows(entries_, [&](Index i, double* sum) {
    Eigen::Map<Eigen::RowVectorXd>(sum, entries_.cols()) +=
        weights[i] * entries_.row(i).cast<double>().cwiseAbs2();
  });
}

}  // namespace ohmlens
