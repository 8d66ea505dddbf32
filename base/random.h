#pragma once

#include <boost/random/mersenne_twister.hpp>

#include <cstdint>

#include "ohmlens/base/types.h"

namespace ohmlens {

/// Boost's distributions, unlike the standard library's, give the same draws on every platform.
using Random = boost::random::mt19937_64;

/// Independent standard normal entries.
Vector normal_vector(Index size, Random& random);
Matrix normal_matrix(Index rows, Index columns, Random& random);

/// From 0 to count - 1.
std::uint64_t uniform_below(std::uint64_t count, Random& random);

/// In [0, 1).
double uniform_fraction(Random& random);

/// Independent entries of +1 or -1.
Vector sign_vector(Index size, Random& random);

}  // namespace ohmlens
