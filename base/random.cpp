#include "ohmlens/base/random.h"

#include <boost/random/normal_distribution.hpp>
#include <boost/random/uniform_01.hpp>
#include <boost/random/uniform_int_distribution.hpp>

namespace ohmlens {

Vector normal_vector(Index size, Random& random) {
  boost::random::normal_distribution<double> normal;
  Vector values(size);
  for (double& value : values) {
    value = normal(random);
  }
  return values;
}

Matrix normal_matrix(Index rows, Index columns, Random& random) {
  return normal_vector(rows * columns, random).reshaped(rows, columns);
}

std::uint64_t uniform_below(std::uint64_t count, Random& random) {
  return boost::random::uniform_int_distribution<std::uint64_t>(0, count - 1)(random);
}

double uniform_fraction(Random& random) { return boost::random::uniform_01<double>()(random); }

Vector sign_vector(Index size, Random& random) {
  Vector values(size);
  for (double& value : values) {
    value = random() % 2 == 0 ? 1.0 : -1.0;
  }
  return values;
}

}  // namespace ohmlens
