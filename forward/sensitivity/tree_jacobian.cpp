#include "ohmlens/forward/sensitivity/tree_jacobian.h"

#include "ohmlens/base/by_columns.h"
#include "ohmlens/base/parallel_sum.h"
#include "ohmlens/forward/sensitivity/tree_rows.h"

namespace ohmlens {
namespace {

constexpr int n_slots = CellTree::n_slots;
constexpr Index n_sums = 8;
constexpr Index nodes_per_task = 64;

}  // namespace

TreeJacobian::TreeJacobian(const ForwardModel& model, const Vector& conductivity,
                           const Protocol& protocol, const SparseMatrix& sources,
                           const Fields& fields)
    : tree_(tree_of(model)),
      ranks_(model.ranks()),
      column_scales_(tree_.roots_of_sizes().cwiseQuotient(conductivity)) {
  TreeRows rows = tree_rows(model, conductivity, protocol, sources, fields);
  row_scales_ = std::move(rows.scales);
  nodes_ = std::move(rows.nodes);
}

Vector TreeJacobian::times(const Vector& v) const {
  const auto slots = tree_.lifted<Vector>(column_scales_.cwiseProduct(v));
  return row_scales_.cwiseProduct(ranks_.summed(parallel_sum<Vector>(
      std::ssize(nodes_), n_sums, row_scales_.size(), 1, [&](Index begin, Index end, Vector& sum) {
        for (Index node = begin; node < end; ++node) {
          nodes_[node].add_times(&slots[n_slots * node], sum.data());
        }
      })));
}

Vector TreeJacobian::transpose_times(const Vector& w) const {
  const Vector scaled = row_scales_.cwiseProduct(w);
  Vector slots(n_slots * std::ssize(nodes_));
  parallel_ranges(std::ssize(nodes_), nodes_per_task, [&](Index begin, Index end) {
    for (Index node = begin; node < end; ++node) {
      nodes_[node].weigh(scaled, &slots[n_slots * node]);
    }
  });
  return column_scales_.cwiseProduct(ranks_.summed(tree_.lowered(std::move(slots))));
}

Matrix TreeJacobian::times_columns(const Matrix& v) const {
  return ranks_.summed(by_strips(v, [&](const Matrix& strip) -> Matrix {
    const auto slots = tree_.lifted<RowMatrix>(column_scales_.asDiagonal() * strip);
    RowMatrix sums = RowMatrix::Zero(row_scales_.size(), strip.cols());
    for (Index node = 0; node < std::ssize(nodes_); ++node) {
      nodes_[node].add_times(slots.middleRows(n_slots * node, n_slots), sums);
    }
    return row_scales_.asDiagonal() * sums;
  }));
}

Matrix TreeJacobian::transpose_times_columns(const Matrix& w) const {
  return ranks_.summed(by_strips(w, [&](const Matrix& strip) -> Matrix {
    const RowMatrix scaled = row_scales_.asDiagonal() * strip;
    RowMatrix slots(n_slots * std::ssize(nodes_), strip.cols());
    for (Index node = 0; node < std::ssize(nodes_); ++node) {
      nodes_[node].weigh(scaled, slots.middleRows(n_slots * node, n_slots));
    }
    return column_scales_.asDiagonal() * tree_.lowered(std::move(slots));
  }));
}

Vector TreeJacobian::normal_diagonal(const Vector& weights) const {
  constexpr int n_moments = CellTree::n_moments;
  const Vector scaled = weights.cwiseProduct(row_scales_.cwiseAbs2());
  std::vector<Eigen::Matrix<double, n_slots, n_slots>> normals(nodes_.size());
  parallel_ranges(std::ssize(nodes_), nodes_per_task, [&](Index begin, Index end) {
    for (Index node = begin; node < end; ++node) {
      normals[node] = nodes_[node].normal_matrix(scaled);
    }
  });
  Vector slots(n_slots * std::ssize(nodes_));
  for (Index i = std::ssize(nodes_) - 1; i >= 0; --i) {
    if (const CellTree::Node& node = tree_.nodes()[i]; node.place >= 0) {
      const Eigen::Matrix<double, n_slots, n_moments> basis = node.basis.cast<double>();
      const Index own = node.place % n_slots;
      normals[i] += basis * normals[node.place / n_slots].block<n_moments, n_moments>(own, own) *
                    basis.transpose();
    }
    slots.segment<n_slots>(n_slots * i) = normals[i].diagonal().cwiseMax(0);
  }
  return column_scales_.cwiseAbs2().cwiseProduct(
      ranks_.summed(Vector(slots(tree_.slots_of_cells()))));
}

double TreeJacobian::bytes() const {
  double count = 0;
  for (const NodeRows& node : nodes_) {
    count += static_cast<double>(sizeof(NodeRows::Row) * node.rows.size());
  }
  return count;
}

}  // namespace ohmlens
