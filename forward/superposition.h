#pragma once

#include "ohmlens/survey/protocol.h"

namespace ohmlens {

/// A protocol's current patterns as combinations of the sources that are really solved for.
class Superposition {
 public:
  /// Unit currents at the given electrodes, which must include all that carry a current.
  Superposition(const Protocol& protocol, const std::vector<int>& electrodes);
  /// The patterns themselves or unit currents at their electrodes, whichever are fewer.
  explicit Superposition(const Protocol& protocol);

  /// Electrodes x sources.
  const SparseMatrix& sources() const { return sources_; }
  /// The readings, from the potentials (electrodes x sources) that the sources cause.
  Vector readings(const Matrix& potentials) const;
  /// The transpose of `readings`: the currents that drive the adjoint fields.
  Matrix adjoint_currents(const Vector& reading_weights) const;

 private:
  const Protocol& protocol_;
  SparseMatrix sources_;
  SparseMatrix combinations_;  // sources x patterns
};

}  // namespace ohmlens
