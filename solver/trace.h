#pragma once

#include <functional>

#include "ohmlens/base/random.h"

namespace ohmlens {

/// The product of an implicit symmetric matrix with some columns.
using BlockMap = std::function<Matrix(const Matrix&)>;

enum class TraceEstimator {
  hutchinson,       // the mean of w'Aw over random signs
  gaussian,         // the same over normal entries
  unit_vectors,     // the same over distinct columns of sqrt(d) I
  hutch_plus_plus,  // exact on a sketch of A's range, and Hutchinson on the rest (Meyer et al.)
  xtrace  // each vector is left out of the sketch in turn and probes the rest (Epperly et al.)
};

/// An unbiased estimate from at most `n_products` columns; exact if that is the dimension or more.
double estimate_trace(const BlockMap& apply, Index dimension, TraceEstimator estimator,
                      Index n_products, Random& random);

/// Random signs W without their part in an orthonormal basis Q, scaled so that the mean of WW' is
/// I - QQ'. So tr W'AW estimates what tr Q'AQ leaves of the trace.
Matrix probes_outside(const Matrix& basis, Index count, Random& random);

/// For a positive semi-definite matrix, an estimate is within a factor 1 +- epsilon of the trace,
/// on the given side, with a probability of at least 1 - delta.
struct TraceGuarantee {
  enum class Side { both, not_below, not_above };

  double epsilon;
  double delta;
  Side side = Side::both;
};

/// Products that suffice. With c = ln(2 / delta) / epsilon^2, or ln(1 / delta) for one side: 6c for
/// Hutchinson and 8c for Gaussian vectors (Roosta-Khorasani and Ascher). Unit vectors need the
/// dimension, and `spread` = d (max - min of the diagonal) / trace. The other two need O(1 /
/// epsilon), by Chebyshev's inequality.
Index loose_sample_size(TraceEstimator estimator, const TraceGuarantee& guarantee,
                        Index dimension = 0, double spread = 0);

/// The fewest Gaussian vectors that suffice for every matrix; one of rank 1 needs them all
/// (Roosta-Khorasani, Szekely and Ascher).
Index tight_sample_size(const TraceGuarantee& guarantee);

}  // namespace ohmlens
