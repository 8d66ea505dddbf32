#pragma once

#include "ohmlens/inverse/methods/gauss_newton.h"

namespace ohmlens {

inline OccamOptions with_norm(Norm norm) {
  OccamOptions options;
  options.noise.norm = norm;
  return options;
}

}  // namespace ohmlens
