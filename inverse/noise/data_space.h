#pragma once

#include "ohmlens/inverse/data/misfit.h"
#include "ohmlens/inverse/prior/prior.h"

namespace ohmlens {

/// The linearized problem as a ridge regression: data = features x coefficients + noise. The unit
/// is each reading's error, and the prior's penalty is |coefficients|^2.
struct DataSpace {
  Matrix features;  // a row for each reading
  Vector data;
  Index n_trends = 0;  // the last features, whose coefficients have unit variance under any weight

  Index rank() const { return features.cols() - n_trends; }
  /// The lower triangle of features' diag(precisions) features.
  Matrix normal_matrix(const Vector& precisions) const;
};

/// Of a misfit with full confidence in its readings, at a `departure` from the prior's reference.
/// The model may follow the columns of `trends`, and move in the `rank` directions that the
/// readings sense best, as Nystrom's method finds them. With one for each reading that is exact.
/// The worst readings get a further one each.
DataSpace data_space_of(MisfitEvaluation& misfit, const Prior& prior, const Vector& departure,
                        Index rank, const SparseMatrix& trends);

/// What makes the data likeliest.
struct Scales {
  double prior_precision;  // of each coefficient
  double variance;         // the factor on that of the noise
};

/// `precisions` are the inverse variances of the readings, of which `count` carry weight.
/// `normal` is the space's matrix for them.
Scales likeliest_scales(const DataSpace& space, const Vector& precisions, Matrix normal,
                        Index count);

/// Replaces the rows by rows x L^-T, where L L' has the given lower triangle.
void divide_by_root(Matrix& rows, const Matrix& symmetric);

}  // namespace ohmlens
