#include "ohmlens/solver/secant.h"

#include <cmath>

#include "ohmlens/base/dense.h"
#include "ohmlens/base/parallel.h"

namespace ohmlens {
namespace {

/// B += U V' + V U', on threads, and exactly symmetric.
void add_symmetric(Matrix& b, const Matrix& u, const Matrix& v) {
  parallel_ranges(b.cols(), 256, [&](Index left, Index right) {
    auto strip = b.block(left, left, b.rows() - left, right - left);
    strip.noalias() += u.bottomRows(b.rows() - left) * v.middleRows(left, right - left).transpose();
    strip.noalias() += v.bottomRows(b.rows() - left) * u.middleRows(left, right - left).transpose();
    b.middleRows(left, right - left)
        .rightCols(b.cols() - left)
        .triangularView<Eigen::StrictlyUpper>() = strip.transpose();
  });
}

Matrix symmetric_times(const Matrix& b, const Matrix& y) {
  Matrix product(y.rows(), y.cols());
  parallel_ranges(b.cols(), 256, [&](Index left, Index right) {
    product.middleRows(left, right - left).noalias() =
        b.middleCols(left, right - left).transpose() * y;
  });
  return product;
}

}  // namespace

std::optional<Secant> make_secant(const Matrix& s, const Matrix& y) {
  if (s.cols() == 1) {
    const double curvature = s.col(0).dot(y.col(0));
    return curvature > 1e-10 * s.norm() * y.norm()
               ? std::optional(Secant{s / std::sqrt(curvature), y / std::sqrt(curvature)})
               : std::nullopt;
  }
  const Matrix products = s.transpose() * y;
  const Vector scales = products.diagonal().unaryExpr(
      [](double entry) { return entry > 0 ? 1 / std::sqrt(entry) : 0; });
  const Spectrum spectrum = spectrum_of(scales.asDiagonal() * products * scales.asDiagonal());
  const Index rank = (spectrum.values.array() > 1e-10).count();
  if (rank == 0) {
    return std::nullopt;
  }
  const Matrix mixture = scales.asDiagonal() * spectrum.vectors.rightCols(rank) *
                         spectrum.values.tail(rank).cwiseSqrt().cwiseInverse().asDiagonal();
  return Secant{s * mixture, y * mixture};
}

std::optional<Secant> secant_between(const Iterate& from, const std::optional<Iterate>& to) {
  return to ? make_secant(to->x() - from.x(), to->gradient() - from.gradient()) : std::nullopt;
}

void bfgs_update(Matrix& inverse, const Secant& secant) {
  const auto& [s, y] = secant;
  const Matrix by = symmetric_times(inverse, y);
  add_symmetric(inverse, s, 0.5 * (s + s * (y.transpose() * by)) - by);
}

void dfp_update(Matrix& inverse, const Secant& secant) {
  if (const std::optional<Secant> removed =
          make_secant(symmetric_times(inverse, secant.y), secant.y)) {
    Matrix columns(inverse.rows(), secant.s.cols() + removed->s.cols());
    columns << secant.s, removed->s;
    Matrix halves = 0.5 * columns;
    halves.rightCols(removed->s.cols()) *= -1;
    add_symmetric(inverse, columns, halves);
  }
}

void LimitedMemory::add(std::optional<Secant> secant) {
  if (secant) {
    secants_.push_back(std::move(*secant));
  }
  if (std::ssize(secants_) > capacity_) {
    secants_.pop_front();
  }
}

Vector LimitedMemory::apply(Vector q, const LinearMap& initial) const {
  const auto precondition = [&](const Vector& v) { return initial ? initial(v) : v; };
  if (secants_.empty()) {
    return precondition(q);
  }
  std::vector<Vector> overlaps(secants_.size());
  for (Index i = std::ssize(secants_) - 1; i >= 0; --i) {
    overlaps[i] = secants_[i].s.transpose() * q;
    q.noalias() -= secants_[i].y * overlaps[i];
  }
  double energy = 0;
  for (const auto& y : secants_.back().y.colwise()) {
    energy += y.dot(precondition(y));
  }
  q = (secants_.back().y.cols() / energy) * precondition(q);
  for (Index i = 0; i < std::ssize(secants_); ++i) {
    overlaps[i].noalias() -= secants_[i].y.transpose() * q;
    q.noalias() += secants_[i].s * overlaps[i];
  }
  return q;
}

}  // namespace ohmlens
