#pragma once

#include <boost/random/mersenne_twister.hpp>

#include <cstdint>

#include "ohmlens/base/types.h"

namespace ohmlens {

/// Boost's distributions, unlike the standard library's, give the same draws on every platform.
using Random = boost::random::mt19937_64;

/// Independent standard normal entries.
Vector normal_vector(Index size, Random& random);

/// Independent entries of +1 or -1.
Vector sign_vector(Index size, Random& random);

}  // namespace ohmlens
