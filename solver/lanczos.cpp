#include "ohmlens/solver/lanczos.h"

#include <cmath>

namespace ohmlens {

Lanczos::Lanczos(LinearMap apply, LinearMap precondition, const Vector& b)
    : apply_(std::move(apply)), precondition_(std::move(precondition)) {
  append(b);
}

void Lanczos::append(const Vector& residual) {
  const Index column = size();
  if (column == basis_.cols()) {
    basis_.conservativeResize(residual.size(), 2 * column + 32);
    dual_basis_.conservativeResize(residual.size(), 2 * column + 32);
  }
  const Vector preconditioned = precondition_(residual);
  const double norm = std::sqrt(std::max(0.0, residual.dot(preconditioned)));
  norms_.push_back(norm);
  basis_.col(column) = preconditioned / norm;
  dual_basis_.col(column) = residual / norm;
}

bool Lanczos::extend() {
  const Index last = size();
  const double negligible = last == 0 ? 0 : 1e-15 * scale_;
  if (last == basis_.rows() || !(norms_.back() > negligible)) {
    return false;
  }
  Vector residual = apply_(basis_.col(last));
  diagonal_.push_back(basis_.col(last).dot(residual));
  scale_ = std::max(scale_, std::abs(diagonal_.back()));
  residual -= diagonal_.back() * dual_basis_.col(last);
  if (last > 0) {
    residual -= norms_.back() * dual_basis_.col(last - 1);
  }
  const Vector overlaps = basis_.leftCols(size()).transpose() * residual;
  residual.noalias() -= dual_basis_.leftCols(size()) * overlaps;
  append(residual);
  return true;
}

Lanczos::Solution Lanczos::solve(double shift) const {
  const Index n = size();
  Solution solution{Vector(n), 0, norms_[0], 0};
  if (n == 0) {
    return solution;
  }
  // T + shift I = L D L'; the right-hand side is |b| e_1.
  Vector& y = solution.coordinates;
  Vector pivots(n);
  for (Index i = 0; i < n; ++i) {
    const double multiplier = i == 0 ? 0 : norms_[i] / pivots[i - 1];
    pivots[i] = diagonal_[i] + shift - multiplier * norms_[i];
    y[i] = i == 0 ? norms_[0] : -multiplier * y[i - 1];
  }
  for (Index i = n - 1; i >= 0; --i) {
    y[i] = (y[i] - (i + 1 < n ? norms_[i + 1] * y[i + 1] : 0)) / pivots[i];
  }
  solution.b_dot_x = norms_[0] * y[0];
  solution.residual = norms_[n] * std::abs(y[n - 1]);
  solution.log_determinant = (pivots / shift).array().log().sum();
  return solution;
}

Vector Lanczos::expand(const Vector& coordinates) const {
  return basis_.leftCols(coordinates.size()) * coordinates;
}

}  // namespace ohmlens
