#pragma once

#include "ohmlens/solver/objective.h"

namespace ohmlens {

enum class Sketch {
  gaussian,    // independent normal entries
  coordinate,  // distinct columns of the identity
  svd          // distinct columns v_j / sigma_j of a linear model's data matrix
};

/// Draws d x size sketches of one kind.
class Sketcher {
 public:
  /// A size of 0 means the square root of d, rounded up. The svd sketch needs `objective`.
  Sketcher(Sketch kind, Index dimension, Index size, const Objective* objective = nullptr);

  Index size() const { return size_; }
  Matrix draw(Random& random);

 private:
  Sketch kind_;
  Index dimension_;
  Index size_;
  const Objective* objective_;
  Matrix basis_;  // of the svd sketch, made for the first draw so that it counts as work
};

}  // namespace ohmlens
