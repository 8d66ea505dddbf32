#include "ohmlens/solver/compact_matrix.h"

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

/// The rows of a sample, or all.
struct Rows {
  const CompactMatrix::Storage& entries;
  const Sample* sample;

  Index size() const { return sample ? std::ssize(sample->ids) : entries.rows(); }
  auto operator[](Index i) const {
    return entries.row(sample ? static_cast<Index>(sample->ids[i]) : i);
  }

  Group group_at(Index first) const {
    Group rows{};
    for (Index i = 0; i < group_size; ++i) {
      rows[i] = (*this)[std::min(first + i, size() - 1)].data();
    }
    return rows;
  }

  RowMatrix block(Index begin, Index end, Index first_column, Index n_columns) const {
    RowMatrix values(end - begin, n_columns);
    for (Index i = begin; i < end; ++i) {
      values.row(i - begin) = (*this)[i].segment(first_column, n_columns).cast<double>();
    }
    return values;
  }
};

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
Vector sum_over_groups(const Rows& rows, const Add& add) {
  const Index n_groups = (rows.size() + group_size - 1) / group_size;
  const Index n_parts = 2 * std::clamp<Index>(n_groups / 64, 1, 16);
  return parallel_sum<Vector>(n_groups, n_parts, rows.entries.cols(), 1,
                              [&](Index begin, Index end, Vector& sum) {
                                for (Index group = begin; group < end; ++group) {
                                  add(group * group_size, sum.data());
                                }
                              });
}

}  // namespace

RowMatrix CompactMatrix::product(const Sample* rows, const Columns& x) const {
  const Rows a{entries_, rows};
  RowMatrix result(a.size(), x.cols());
  if (x.cols() == 1) {
    const Vector v = x;
    parallel_ranges(a.size(), group_size, [&](Index begin, Index end) {
      result.middleRows(begin, end - begin) = dots(a.group_at(begin), v).head(end - begin);
    });
  } else {
    parallel_ranges(a.size(), 128, [&](Index begin, Index end) {
      result.middleRows(begin, end - begin).noalias() = a.block(begin, end, 0, n_columns()) * x;
    });
  }
  return result;
}

RowMatrix CompactMatrix::transposed_product(const Sample* rows, const Columns& w) const {
  const Rows a{entries_, rows};
  if (w.cols() == 1) {
    const Vector factors = w;
    return sum_over_groups(a, [&](Index first, double* sum) {
      add_combination(values_at(factors, first), a.group_at(first), sum, n_columns());
    });
  }
  RowMatrix result(n_columns(), w.cols());
  parallel_ranges(n_columns(), 256, [&](Index begin, Index end) {
    result.middleRows(begin, end - begin).noalias() =
        a.block(0, a.size(), begin, end - begin).transpose() * w;
  });
  return result;
}

RowMatrix CompactMatrix::normal_product(const Sample* rows, const RowWeights& weights,
                                        const Columns& x) const {
  if (x.cols() > 1 || weights.form != RowWeights::Form::identity) {
    RowMatrix image = product(rows, x);
    weights.apply(0, image);
    return transposed_product(rows, image);
  }
  const Rows a{entries_, rows};
  const Vector v = x;
  return sum_over_groups(a, [&](Index first, double* sum) {
    const Group group = a.group_at(first);
    add_combination(values_at(weights.scales, first).cwiseProduct(dots(group, v)), group, sum,
                    v.size());
  });
}

RowMatrix CompactMatrix::diagonal_of_normal(const Sample* rows, const RowWeights& weights) const {
  const Rows a{entries_, rows};
  const RowMatrix diagonals = weights.diagonals(0, a.size());
  RowMatrix result(n_columns(), weights.width());
  for (Index column = 0; column < result.cols(); ++column) {
    result.col(column) = sum_over_groups(a, [&](Index first, double* sum) {
      for (Index i = first; i < std::min(first + group_size, a.size()); ++i) {
        Eigen::Map<Eigen::RowVectorXd>(sum, n_columns()) +=
            diagonals(i, column) * a[i].cast<double>().cwiseAbs2();
      }
    });
  }
  return result;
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

}  // namespace ohmlens
