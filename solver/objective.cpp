#include "ohmlens/solver/objective.h"

namespace ohmlens {

Matrix Evaluation::apply_to_columns(Curvature curvature, const Matrix& columns) {
  Matrix products(columns.rows(), columns.cols());
  for (Index j = 0; j < columns.cols(); ++j) {
    products.col(j) = apply(curvature, columns.col(j));
  }
  return products;
}

Matrix Evaluation::submatrix(Curvature curvature, const Coordinates& coordinates) {
  return apply_to_columns(curvature, coordinates.unit_vectors())(coordinates.ids, Eigen::all);
}

}  // namespace ohmlens
