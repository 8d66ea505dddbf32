#pragma once

#include "ohmlens/inverse/noise/likelihood.h"

namespace ohmlens {

/// What a fit leaves of the readings that have a say, in ohms.
struct Leftovers {
  Eigen::ArrayXd squares;  // of the residuals
  Eigen::ArrayXd freedom;  // 1 - leverage: the share of its variance that a residual keeps
  Eigen::ArrayXd values;
  Eigen::ArrayXd least_errors;
  Eigen::ArrayXd assumed_errors;
};

/// By restricted maximum likelihood. An absolute part is taken only on clear evidence.
ErrorParts likeliest_parts(const Leftovers& leftovers, bool allows_absolute_part);

}  // namespace ohmlens
