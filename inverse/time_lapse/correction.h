#pragma once

#include "ohmlens/inverse/time_lapse/series_options.h"
#include "ohmlens/survey/quality/readings.h"

namespace ohmlens {

/// A time step without what the reference's model leaves unexplained: each fitted reading d has
/// become gain x d + offset. Its rows are as they were measured.
struct CorrectedStep {
  Readings readings;
  Vector unchanged;  // what the reference's model predicts for it
  Eigen::ArrayXd gains;
  Eigen::ArrayXd offsets;

  /// A model's readings as this step would have them.
  Vector undone(const Vector& predicted) const { return (predicted.array() - offsets) / gains; }
};

/// The fit of a series' reference.
struct Baseline {
  Vector x;
  Vector observed;  // its fitted readings, and NaN for those that are set aside
  Vector predicted;
  Vector errors;  // of those readings; empty where the errors of the steps cover them
};

Baseline baseline_of(const Observations& fitted, Vector x, Vector predicted,
                     const std::vector<Index>& outliers);

/// Throws an InputError if the two share no usable reading.
CorrectedStep corrected(const TimeStep& step, const Baseline& baseline, Comparison comparison);

/// The logarithm of a factor on all resistivities that is beyond chance, and about explains the
/// step; or else 0. The smoothest model within the errors would hide a small one.
double uniform_change(const CorrectedStep& step, double target_chi2);

}  // namespace ohmlens
