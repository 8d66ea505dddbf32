#include "ohmlens/base/dense.h"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>
#include <Eigen/LU>

namespace ohmlens {

Spectrum spectrum_of(const Matrix& symmetric) {
  const Eigen::SelfAdjointEigenSolver<Matrix> solver(symmetric);
  return {solver.eigenvalues(), solver.eigenvectors()};
}

Matrix solve_square(const Matrix& a, const Matrix& b) { return a.partialPivLu().solve(b); }

ShiftedCholesky::ShiftedCholesky(Matrix symmetric, double least_shift)
    : factor_(std::move(symmetric)) {
  const Vector diagonal = factor_.diagonal();
  const Vector scales = (diagonal.array() == 0).select(1, diagonal.cwiseAbs());
  for (double shift = least_shift; shift < infinity; shift = 100 * std::max(shift, 1e-16)) {
    factor_.diagonal() = diagonal + shift * scales;
    if (Eigen::LLT<Eigen::Ref<Matrix>>(factor_).info() == Eigen::Success) {
      return;
    }
    factor_.triangularView<Eigen::StrictlyLower>() = factor_.transpose();
  }
  factor_.setConstant(missing);
}

Vector ShiftedCholesky::solve(Vector b) const {
  factor_.triangularView<Eigen::Lower>().solveInPlace(b);
  factor_.triangularView<Eigen::Lower>().transpose().solveInPlace(b);
  return b;
}

}  // namespace ohmlens
