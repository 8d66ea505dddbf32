#include "ohmlens/solver/lanczos.h"

#include <cmath>

#include "ohmlens/base/dense.h"

namespace ohmlens {

Lanczos::Lanczos(LinearMap apply, LinearMap precondition, const Vector& b)
    : apply_(std::move(apply)), precondition_(std::move(precondition)) {
  append(b);
}

void Lanczos::append(const Vector& residual) {
  const Index column = size();
  if (column == basis_.cols()) {
    basis_.conservativeResize(residual.size(), 2 * column + 32);
    dual_basis_.conservativeResize(precondition_ ? residual.size() : 0, 2 * column + 32);
  }
  const Vector preconditioned = precondition_ ? precondition_(residual) : residual;
  const double norm = std::sqrt(std::max(0.0, residual.dot(preconditioned)));
  norms_.push_back(norm);
  basis_.col(column) = preconditioned / norm;
  if (precondition_) {
    dual_basis_.col(column) = residual / norm;
  }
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
  residual -= diagonal_.back() * dual_basis().col(last);
  if (last > 0) {
    residual -= norms_.back() * dual_basis().col(last - 1);
  }
  residual.noalias() -= dual_basis().leftCols(size()) * project(residual);
  append(residual);
  return true;
}

bool Lanczos::extend_by_a_fraction(Index max_size) {
  for (const Index goal = std::min(max_size, size() + 1 + size() / 4); size() < goal;) {
    if (!extend()) {
      return false;
    }
  }
  return size() < max_size;
}

Matrix Lanczos::tridiagonal() const {
  Matrix t = Matrix::Zero(size(), size());
  for (Index i = 0; i < size(); ++i) {
    t(i, i) = diagonal_[i];
    if (i > 0) {
      t(i, i - 1) = t(i - 1, i) = norms_[i];
    }
  }
  return t;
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
  solution.residual = residual(y);
  solution.log_determinant = (pivots / shift).array().log().sum();
  return solution;
}

Vector Lanczos::expand(const Vector& coordinates) const {
  return basis_.leftCols(coordinates.size()) * coordinates;
}

Eigenpair lowest_eigenpair(const LinearMap& apply, Index dimension, double tolerance,
                           int max_iterations, Random& random) {
  Lanczos lanczos(apply, {}, normal_vector(dimension, random));
  // A small residual proves nothing until the start's share of each eigenvector had time to grow.
  const double least_size = 10 + 2 * std::log(dimension);
  while (true) {
    const bool can_grow = lanczos.extend_by_a_fraction(max_iterations);
    const Spectrum ritz = spectrum_of(lanczos.tridiagonal());
    if (!can_grow ||
        (lanczos.size() >= least_size &&
         lanczos.residual(ritz.vectors.col(0)) <= std::max(tolerance, -0.1 * ritz.values[0]))) {
      return {ritz.values[0], lanczos.expand(ritz.vectors.col(0))};
    }
  }
}

double largest_eigenvalue(const LinearMap& apply, Index dimension, Random& random) {
  Lanczos lanczos(apply, {}, normal_vector(dimension, random));
  while (lanczos.size() < 12 && lanczos.extend()) {
  }
  const Spectrum ritz = spectrum_of(lanczos.tridiagonal());
  Index place = 0;
  const double largest = ritz.values.cwiseAbs().maxCoeff(&place);
  return largest > 0 ? largest + lanczos.residual(ritz.vectors.col(place)) : 1;
}

}  // namespace ohmlens
