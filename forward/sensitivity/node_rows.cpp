#include "ohmlens/forward/sensitivity/node_rows.h"

#include <algorithm>
#include <span>

#include "ohmlens/base/simd.h"

namespace ohmlens {
namespace {

using SignedLanes = std::int32_t __attribute__((vector_size(sizeof(Lanes))));
using WideRow = std::array<Lanes, NodeRows::length / n_lanes>;
using Batch = Eigen::Matrix<double, NodeRows::length, Eigen::Dynamic>;

/// In its unit.
void unpack(const NodeRows::Row& row, WideRow& wide) {
  using Twice = double __attribute__((vector_size(2 * sizeof(Lanes))));
  read_ahead(&row.unit);
  SignedLanes words;
  std::memcpy(&words, row.words.data(), sizeof(words));
  const Twice upper = __builtin_convertvector(words, Twice);
  const Twice lower = __builtin_convertvector(words << 16, Twice);
  wide[0] = __builtin_shufflevector(upper, upper, 0, 1, 2, 3);
  wide[1] = __builtin_shufflevector(upper, upper, 4, 5, 6, 7);
  wide[2] = __builtin_shufflevector(lower, lower, 0, 1, 2, 3);
  wide[3] = __builtin_shufflevector(lower, lower, 4, 5, 6, 7);
}

OHMLENS_SIMD_KERNEL void add_rows_times(const NodeRows& node, const double* v, double* sums) {
  const auto [p, q, r, s] = WideRow{as_lanes(v)[0], as_lanes(v)[1], as_lanes(v)[2], as_lanes(v)[3]};
  for (const NodeRows::Row& row : node.rows) {
    WideRow wide;
    unpack(row, wide);
    const Lanes sum = (wide[0] * p + wide[1] * q) + (wide[2] * r + wide[3] * s);
    sums[row.reading] += row.unit * ((sum[0] + sum[2]) + (sum[1] + sum[3]));
  }
}

OHMLENS_SIMD_KERNEL void weigh_rows(const NodeRows& node, const double* w, double* result) {
  WideRow sums{};
  for (const NodeRows::Row& row : node.rows) {
    WideRow wide;
    unpack(row, wide);
    const double weight = row.unit * w[row.reading];
    for (std::size_t i = 0; i < sums.size(); ++i) {
      sums[i] += weight * wide[i];
    }
  }
  std::ranges::copy(sums, as_lanes(result));
}

OHMLENS_SIMD_KERNEL void unpack_batch(const NodeRows::Row* rows, Batch& batch) {
  for (Index i = 0; i < batch.cols(); ++i) {
    WideRow wide;
    unpack(rows[i], wide);
    for (std::size_t j = 0; j < wide.size(); ++j) {
      as_lanes(batch.col(i).data())[j] = double{rows[i].unit} * wide[j];
    }
  }
}

/// Of as many rows as stay in the first-level cache.
template <class Visit>
void for_batches(const NodeRows& node, const Visit& visit) {
  constexpr Index most = 64;
  Batch batch;
  for (Index first = 0; first < std::ssize(node.rows); first += most) {
    batch.resize(Eigen::NoChange, std::min(most, std::ssize(node.rows) - first));
    unpack_batch(&node.rows[first], batch);
    visit(std::span(node.rows).subspan(first, batch.cols()), batch);
  }
}

}  // namespace

void NodeRows::add_times(const double* v, double* sums) const { add_rows_times(*this, v, sums); }

void NodeRows::weigh(const Vector& w, double* result) const { weigh_rows(*this, w.data(), result); }

void NodeRows::add_times(const Eigen::Ref<const RowMatrix>& v, RowMatrix& sums) const {
  for_batches(*this, [&](std::span<const Row> own, const Batch& batch) {
    const RowMatrix products = batch.transpose() * v;
    for (Index i = 0; i < products.rows(); ++i) {
      sums.row(own[i].reading) += products.row(i);
    }
  });
}

void NodeRows::weigh(const RowMatrix& w, Eigen::Ref<RowMatrix> result) const {
  result.setZero();
  for_batches(*this, [&](std::span<const Row> own, const Batch& batch) {
    RowMatrix gathered(batch.cols(), w.cols());
    for (Index i = 0; i < gathered.rows(); ++i) {
      gathered.row(i) = w.row(own[i].reading);
    }
    result.noalias() += batch * gathered;
  });
}

Eigen::Matrix<double, NodeRows::length, NodeRows::length> NodeRows::normal_matrix(
    const Vector& weights) const {
  Matrix sum = Matrix::Zero(length, length);
  for_batches(*this, [&](std::span<const Row> own, const Batch& batch) {
    const Vector of_rows =
        Vector::NullaryExpr(batch.cols(), [&](Index i) { return weights[own[i].reading]; });
    sum.noalias() += Batch(batch * of_rows.asDiagonal()) * batch.transpose();
  });
  return sum;
}

}  // namespace ohmlens
