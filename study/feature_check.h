#pragma once

#include "ohmlens/study/inversion.h"

namespace ohmlens {

/// Two smooth fits of the same readings, with the same errors and the same weight of the prior.
struct FeatureCheck {
  Inversion with;
  Inversion without;
  Eigen::ArrayX<bool> is_inside;  // of each cell
  double background;              // the resistivity that the region is held at, as a geometric mean
  double rise;                    // of the sum of the squared residuals, without the feature
  double limit;                   // that noise alone passes once in a thousand times

  bool do_readings_object() const { return rise > limit; }
};

/// Fits a survey, and fits it again with a region held at `resistivity`, or else at what surrounds
/// it. The region is a condition as for `cells_in`. Of a series it takes the reference.
FeatureCheck check_feature(const Problem& problem, const std::string& region,
                           std::optional<double> resistivity = {}, InversionOptions options = {},
                           const Context& context = {});

}  // namespace ohmlens
