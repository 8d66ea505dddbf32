#include "ohmlens/solver/sample.h"

#include <boost/random/uniform_int_distribution.hpp>

#include <algorithm>
#include <set>

namespace ohmlens {

Sample draw_sample(std::optional<std::size_t> n_terms, std::size_t size, Random& random) {
  std::set<std::uint64_t> ids;
  if (n_terms) {
    // Floyd's algorithm: one draw for each member.
    for (std::uint64_t last = *n_terms - std::min(size, *n_terms); last < *n_terms; ++last) {
      const auto id = boost::random::uniform_int_distribution<std::uint64_t>(0, last)(random);
      ids.insert(ids.contains(id) ? last : id);
    }
  } else {
    while (ids.size() < size) {
      ids.insert(random());
    }
  }
  return {{ids.begin(), ids.end()}};
}

}  // namespace ohmlens
