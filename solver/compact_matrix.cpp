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

/// Adds a combination of the rows `earlier` to `sum`, and returns the products of `rows` with x.
/// Doing both at once lets the arithmetic on the ones hide the wait for the others.
template <bool adds, bool multiplies>
GroupValues stream(const GroupValues& factors, const Group& earlier, double* __restrict sum,
                   const Group& rows, const double* x, Index size) {
  constexpr Index line = 16;
  const auto scales = std::array{factors[0], factors[1], factors[2], factors[3]};
  std::array<Lanes, group_size> products{};
  Lanes entries;
  Index j = 0;
  for (; j + line <= size; j += line) {
    for (Index i = 0; i < group_size; ++i) {
      read_ahead((multiplies ? rows : earlier)[i] + j);
    }
    for (Index k = j; k < j + line; k += n_lanes) {
      if constexpr (adds) {
        Lanes total = *as_lanes(sum + k);
        for (Index i = 0; i < group_size; ++i) {
          widen(earlier[i] + k, entries);
          total += scales[i] * entries;
        }
        *as_lanes(sum + k) = total;
      }
      for (Index i = 0; multiplies && i < group_size; ++i) {
        widen(rows[i] + k, entries);
        products[i] += *as_lanes(x + k) * entries;
      }
    }
  }
  GroupValues result;
  for (Index i = 0; i < group_size; ++i) {
    result[i] = (products[i][0] + products[i][2]) + (products[i][1] + products[i][3]);
    for (Index k = j; k < size; ++k) {
      if constexpr (adds) {
        sum[k] += scales[i] * earlier[i][k];
      }
      if constexpr (multiplies) {
        result[i] += x[k] * rows[i][k];
      }
    }
  }
  return result;
}

OHMLENS_SIMD_KERNEL GroupValues dots(const Group& rows, const Vector& v) {
  return stream<false, true>(GroupValues::Zero(), rows, nullptr, rows, v.data(), v.size());
}

OHMLENS_SIMD_KERNEL void add_combination(const GroupValues& factors, const Group& rows,
                                         Vector& sum) {
  stream<true, false>(factors, rows, sum.data(), rows, nullptr, sum.size());
}

/// Adds A' diag(weights) A v for the rows from `begin` to `end`.
OHMLENS_SIMD_KERNEL void add_normal(const Rows& a, Index begin, Index end, const Vector& weights,
                                    const Vector& v, Vector& sum) {
  Group rows = a.group_at(begin);
  GroupValues products =
      stream<false, true>(GroupValues::Zero(), rows, nullptr, rows, v.data(), v.size());
  for (Index first = begin; first < end; first += group_size) {
    const Group earlier = std::exchange(rows, a.group_at(first + group_size));
    products = stream<true, true>(values_at(weights, first).cwiseProduct(products), earlier,
                                  sum.data(), rows, v.data(), v.size());
  }
}

/// Sums what add(begin, end, sum) adds for ranges of whole groups.
template <class Add>
Vector sum_over_rows(const Rows& rows, const Add& add) {
  const Index n_groups = (rows.size() + group_size - 1) / group_size;
  const Index n_parts = 2 * std::clamp<Index>(n_groups / 64, 1, 16);
  return parallel_sum<Vector>(
      n_groups, n_parts, rows.entries.cols(), 1, [&](Index begin, Index end, Vector& sum) {
        if (begin < end) {
          add(begin * group_size, std::min(end * group_size, rows.size()), sum);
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
    return sum_over_rows(a, [&](Index begin, Index end, Vector& sum) {
      for (Index first = begin; first < end; first += group_size) {
        add_combination(values_at(factors, first), a.group_at(first), sum);
      }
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
  return sum_over_rows(a, [&](Index begin, Index end, Vector& sum) {
    add_normal(a, begin, end, weights.scales, v, sum);
  });
}

RowMatrix CompactMatrix::diagonal_of_normal(const Sample* rows, const RowWeights& weights) const {
  const Rows a{entries_, rows};
  const RowMatrix diagonals = weights.diagonals(0, a.size());
  RowMatrix result(n_columns(), weights.width());
  for (Index column = 0; column < result.cols(); ++column) {
    result.col(column) = sum_over_rows(a, [&](Index begin, Index end, Vector& sum) {
      for (Index i = begin; i < end; ++i) {
        sum += diagonals(i, column) * a[i].transpose().cast<double>().cwiseAbs2();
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
