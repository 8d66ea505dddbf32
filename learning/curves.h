#pragma once

#include "ohmlens/base/random.h"

namespace ohmlens {

/// Images of quadratic Bezier curves through three random points, one in each column, with `side`
/// squared pixels from 0 to 1. Six numbers describe an image.
Matrix curve_images(Index count, Index side, Random& random);

}  // namespace ohmlens
