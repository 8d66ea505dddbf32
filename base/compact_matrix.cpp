#include "ohmlens/base/compact_matrix.h"

#include <array>

#include "ohmlens/base/parallel_sum.h"
#include "ohmlens/base/simd.h"

namespace ohmlens {
namespace {

/// Rows are read in groups, which keeps more memory requests in flight and shares each load of the
/// vector. A short last group repeats its last row.
constexpr Index group_size = 4;
using Group = std::array<const float*, group_size>;
using GroupValues = Eigen::Matrix<double, group_size, 1>;

Group group_at(const CompactMatrix::Storage& entries, Index first) {
  Group rows{};
  for (Index i = 0; i < group_size; ++i) {
    rows[i] = entries.row(std::min(first + i, entries.rows() - 1)).data();
  }
  return rows;
}

/// Zero beyond the end.
GroupValues values_at(const Vector& values, Index first) {
  const Index count = std::min(group_size, values.size() - first);
  GroupValues group = GroupValues::Zero();
  group.head(count) = values.segment(first, count);
  return group;
}

OHMLENS_SIMD_KERNEL GroupValues dots(const Group& rows, const Vector& v) {
  const double* x = v.data();
  double a = 0;
  double b = 0;
  double c = 0;
  double d = 0;
#pragma omp simd reduction(+ : a, b, c, d)
  for (Index j = 0; j < v.size(); ++j) {
    a += rows[0][j] * x[j];
    b += rows[1][j] * x[j];
    c += rows[2][j] * x[j];
    d += rows[3][j] * x[j];
  }
  return {a, b, c, d};
}

OHMLENS_SIMD_KERNEL void add_combination(const GroupValues& factors, const Group& rows, double* sum,
                                         Index size) {
  const auto [a, b, c, d] = std::array{factors[0], factors[1], factors[2], factors[3]};
  for (Index j = 0; j < size; ++j) {
    sum[j] += a * rows[0][j] + b * rows[1][j] + c * rows[2][j] + d * rows[3][j];
  }
}

/// Sums what add(first row, sum) adds for each group.
template <class Add>
Vector sum_over_groups(const CompactMatrix::Storage& entries, const Add& add) {
  const Index n_groups = (entries.rows() + group_size - 1) / group_size;
  const Index n_parts = 2 * std::clamp<Index>(n_groups / 64, 1, 16);
  return parallel_sum<Vector>(n_groups, n_parts, entries.cols(), 1,
                              [&](Index begin, Index end, Vector& sum) {
                                for (Index group = begin; group < end; ++group) {
                                  add(group * group_size, sum.data());
                                }
                              });
}

}  // namespace

Vector CompactMatrix::times(const Vector& v) const {
  Vector product(entries_.rows());
  parallel_ranges(entries_.rows(), group_size, [&](Index begin, Index end) {
    product.segment(begin, end - begin) = dots(group_at(entries_, begin), v).head(end - begin);
  });
  return product;
}

Vector CompactMatrix::transpose_times(const Vector& w) const {
  return sum_over_groups(entries_, [&](Index first, double* sum) {
    add_combination(values_at(w, first), group_at(entries_, first), sum, entries_.cols());
  });
}

Vector CompactMatrix::normal_times(const Vector& weights, const Vector& v) const {
  return sum_over_groups(entries_, [&](Index first, double* sum) {
    const Group rows = group_at(entries_, first);
    add_combination(values_at(weights, first).cwiseProduct(dots(rows, v)), rows, sum, v.size());
  });
}

Vector CompactMatrix::normal_diagonal(const Vector& weights) const {
  return sum_over_groups(entries_, [&](Index first, double* sum) {
    for (Index i = first; i < std::min(first + group_size, entries_.rows()); ++i) {
      Eigen::Map<Eigen::RowVectorXd>(sum, entries_.cols()) +=
          weights[i] * entries_.row(i).cast<double>().cwiseAbs2();
    }
  });
}

Vector CompactMatrix::combined_normal_diagonal(const SparseMatrix& combinations,
                                               const Vector& weights) const {
  const Eigen::SparseMatrix<double, Eigen::RowMajor> by_rows = combinations;
  Vector diagonal(entries_.cols());
  parallel_ranges(entries_.cols(), 64, [&](Index begin, Index end) {
    const RowMatrix columns =
        by_rows * RowMatrix(entries_.middleCols(begin, end - begin).cast<double>());
    diagonal.segment(begin, end - begin) = columns.cwiseAbs2().transpose() * weights;
  });
  return diagonal;
}

Matrix CompactMatrix::times_columns(const Matrix& v) const {
  Matrix product(entries_.rows(), v.cols());
  parallel_ranges(entries_.rows(), 128, [&](Index begin, Index end) {
    product.middleRows(begin, end - begin).noalias() =
        RowMatrix(entries_.middleRows(begin, end - begin).cast<double>()) * v;
  });
  return product;
}

Matrix CompactMatrix::transpose_times_columns(const Matrix& w) const {
  Matrix product(entries_.cols(), w.cols());
  parallel_ranges(entries_.cols(), 256, [&](Index begin, Index end) {
    product.middleRows(begin, end - begin).noalias() =
        RowMatrix(entries_.middleCols(begin, end - begin).cast<double>()).transpose() * w;
  });
  return product;
}

}  // namespace ohmlens
