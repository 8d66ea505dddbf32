#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "ohmlens/base/random.h"

namespace ohmlens {

/// The terms of an objective over which a mean is taken.
struct Sample {
  std::vector<std::uint64_t> ids;
};

/// `size` distinct terms out of `n_terms`, uniformly; from an endless stream, `size` fresh ones.
Sample draw_sample(std::optional<std::size_t> n_terms, std::size_t size, Random& random);

}  // namespace ohmlens
