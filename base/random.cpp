#include "ohmlens/base/random.h"

#include <boost/random/normal_distribution.hpp>

namespace ohmlens {

Vector normal_vector(Index size, Random& random) {
  boost::random::normal_distribution<double> normal;
  Vector values(size);
  for (double& value : values) {
    value = normal(random);
  }
  return values;
}

Vector sign_vector(Index size, Random& random) {
  Vector values(size);
  for (double& value : values) {
    value = random() % 2 == 0 ? 1.0 : -1.0;
  }
  return values;
}

}  // namespace ohmlens
