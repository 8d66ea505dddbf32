#include "ohmlens/solver/large_matrix.h"

namespace ohmlens {

void RowWeights::apply(Index first, Eigen::Ref<RowMatrix> rows) const {
  const auto own = scales.segment(first, rows.rows()).array();
  if (form == Form::identity && rows.outerStride() == 1) {
    Eigen::Map<Eigen::ArrayXd>(rows.data(), rows.rows()) *= own;
    return;
  }
  for (Index i = 0; form != Form::identity && i < rows.rows(); ++i) {
    const auto p = vectors.row(first + i);
    const double along = p.dot(rows.row(i));
    if (form == Form::covariance) {
      rows.row(i) = p.array() * (rows.row(i).array() - along);
    } else {
      rows.row(i) = along * p;
    }
  }
  rows.array().colwise() *= own;
}

RowMatrix RowWeights::diagonals(Index first, Index count) const {
  RowMatrix entries = RowMatrix::Ones(count, width());
  if (form != Form::identity) {
    const auto p = vectors.middleRows(first, count).array();
    entries = form == Form::covariance ? RowMatrix(p * (1 - p)) : RowMatrix(p.square());
  }
  return scales.segment(first, count).asDiagonal() * entries;
}

}  // namespace ohmlens
