#include "ohmlens/forward/linear/sparse_root.h"

#include <algorithm>

#include "ohmlens/base/parallel.h"
#include "ohmlens/forward/linear/cholesky.h"
#include "ohmlens/forward/linear/column_sweeps.h"
#include "ohmlens/forward/linear/device_cholesky.h"

namespace ohmlens {
namespace {

using Permutation = Eigen::PermutationMatrix<Eigen::Dynamic, Eigen::Dynamic, int>;

/// The lower triangle of P A P'.
SparseMatrix ordered_lower(const SparseMatrix& symmetric, const Permutation& order) {
  SparseMatrix upper(symmetric.rows(), symmetric.rows());
  upper.selfadjointView<Eigen::Upper>() =
      symmetric.selfadjointView<Eigen::Lower>().twistedBy(order);
  return upper.transpose();
}

Permutation fill_reducing_order(const SparseMatrix& symmetric) {
  const std::vector<int> numbers = fill_reducing_numbers(symmetric.triangularView<Eigen::Lower>());
  return Permutation(Eigen::Map<const Eigen::VectorXi>(numbers.data(), symmetric.rows()));
}

bool have_one_pattern(const SparseMatrix& one, const SparseMatrix& other) {
  return std::ranges::equal(std::span(one.outerIndexPtr(), one.cols() + 1),
                            std::span(other.outerIndexPtr(), other.cols() + 1)) &&
         std::ranges::equal(std::span(one.innerIndexPtr(), one.nonZeros()),
                            std::span(other.innerIndexPtr(), other.nonZeros()));
}

}  // namespace

/// P A P' = L L', so R = P' L.
struct SharedAnalysis::Analysis {
  SparseMatrix pattern;
  Permutation order = fill_reducing_order(pattern);
  SparseMatrix lower = ordered_lower(pattern, order);
  CholeskyAnalysis cholesky{lower};
  ColumnSweeps column_sweeps{cholesky.panels()};
};

std::shared_ptr<const SharedAnalysis::Analysis> SharedAnalysis::of(const SparseMatrix& symmetric) {
  const std::scoped_lock lock(mutex_);
  if (!last_ || !have_one_pattern(last_->pattern, symmetric)) {
    last_ = std::make_shared<Analysis>(symmetric);
  }
  return last_;
}

SparseRoot::SparseRoot(const SparseMatrix& symmetric, SharedAnalysis& shared)
    : analysis_(shared.of(symmetric)),
      values_(ordered_lower(symmetric, analysis_->order).coeffs()) {}

const Vector& SparseRoot::factor() const {
  const std::scoped_lock lock(mutex_);
  if (factor_.size() == 0) {
    run_isolated([&] { factor_ = analysis_->cholesky.factor(values_); });
  }
  return factor_;
}

Matrix SparseRoot::solve(const Matrix& b) const {
  if (b.cols() == 1) {
    Vector column = analysis_->order * b;
    analysis_->column_sweeps.run(factor(), Sweep::down, column);
    return column;
  }
  Block block(b.rows(), b.cols());
  for (Index i = 0; i < b.rows(); ++i) {
    block.matrix().row(analysis_->order.indices()[i]) = b.row(i);
  }
  sweep(analysis_->cholesky.panels(), factor(), Sweep::down, block);
  return block.matrix();
}

Matrix SparseRoot::solve_transposed(const Matrix& b) const {
  if (b.cols() == 1) {
    Vector column = b;
    analysis_->column_sweeps.run(factor(), Sweep::up, column);
    return analysis_->order.transpose() * column;
  }
  Block block(b.rows(), b.cols());
  block.matrix() = b;
  sweep(analysis_->cholesky.panels(), factor(), Sweep::up, block);
  Matrix solved(b.rows(), b.cols());
  for (Index i = 0; i < b.rows(); ++i) {
    solved.row(i) = block.matrix().row(analysis_->order.indices()[i]);
  }
  return solved;
}

DeviceMap SparseRoot::solver_on(const Device& device) const {
  struct Parts {
    DeviceCholesky cholesky;
    DeviceArray<int> there;
    DeviceArray<int> back;
    DeviceVector factor;
  };
  const std::scoped_lock lock(mutex_);
  DeviceMap& solver = on_devices_[&device];
  if (solver) {
    return solver;
  }
  const auto places = [&](const Permutation& p) {
    return DeviceArray(device, std::span(p.indices().data(), p.size()));
  };
  const std::shared_ptr<Parts> parts(
      new Parts{{device, analysis_->lower, analysis_->cholesky.panels()},
                places(analysis_->order.inverse()),
                places(analysis_->order)});
  parts->factor = parts->cholesky.factor({device, values_});
  return solver = {&device, [parts](const DeviceVector& x) {
                     DeviceVector ordered = rows_at(x, 1, parts->there);
                     parts->cholesky.solve(parts->factor, ordered, 1);
                     return rows_at(ordered, 1, parts->back);
                   }};
}

}  // namespace ohmlens
