#pragma once

#include "ohmlens/forward/forward_model.h"

namespace ohmlens {

/// The potential of each electrode for a unit current at each, and its derivatives by a few
/// parameters. It costs one solve for each electrode.
class Transfer {
 public:
  Transfer(const ForwardModel& model, const Vector& conductivity);

  const Matrix& resistances() const { return resistances_; }
  /// The derivative by parameter p is left' right, of as many rows as its patch. Each rank
  /// gets a term of it.
  std::pair<Matrix, Matrix> derivative(Index p) const;

 private:
  const Discretization& patches_;
  Fields fields_;
  Matrix resistances_;
};

}  // namespace ohmlens
