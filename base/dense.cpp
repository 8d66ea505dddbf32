#include "ohmlens/base/dense.h"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>
#include <Eigen/LU>
#include <Eigen/QR>

#include "ohmlens/base/random.h"

namespace ohmlens {

Spectrum spectrum_of(const Matrix& symmetric) {
  const Eigen::SelfAdjointEigenSolver<Matrix> solver(symmetric);
  return {solver.eigenvalues(), solver.eigenvectors()};
}

Matrix orthonormal_columns(const Matrix& columns) {
  return columns.householderQr().householderQ() * Matrix::Identity(columns.rows(), columns.cols());
}

std::vector<Index> pivot_rows(const Matrix& columns) {
  const Eigen::VectorXi order =
      columns.transpose().colPivHouseholderQr().colsPermutation().indices();
  return {order.begin(), order.begin() + columns.cols()};
}

Directions leading_directions(const Matrix& matrix, Index count) {
  const Index most = std::min(matrix.rows(), matrix.cols());
  Random random;
  Matrix right = normal_matrix(matrix.cols(), std::min(most, count + 8), random);
  Matrix left;
  for (int round = 0; round < 3; ++round) {
    left = orthonormal_columns(matrix * right);
    right = orthonormal_columns(matrix.transpose() * left);
  }
  const Matrix core = left.transpose() * matrix * right;
  const Matrix turn = spectrum_of(core.transpose() * core)
                          .vectors.rowwise()
                          .reverse()
                          .leftCols(std::min(most, count));
  return {left * orthonormal_columns(core * turn), right * turn};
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
