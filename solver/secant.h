#pragma once

#include <deque>
#include <optional>

#include "ohmlens/solver/iterate.h"

namespace ohmlens {

/// Directions S with their images Y = H S, scaled so that S'Y = I. One column is the pair (s, y)
/// of a quasi-Newton method; several are a sketch.
struct Secant {
  Matrix s;
  Matrix y;
};

/// Drops the combinations of the columns that are dependent, or whose curvature is not positive;
/// none if nothing is left. A single pair is dropped if y's <= 1e-10 |s| |y|.
std::optional<Secant> make_secant(const Matrix& s, const Matrix& y);

/// The pair of a step, if there was one.
std::optional<Secant> secant_between(const Iterate& from, const std::optional<Iterate>& to);

/// B <- SS' + (I - SY') B (I - YS'): the symmetric matrix nearest to B, in the norm of H, with BY =
/// S.
void bfgs_update(Matrix& inverse, const Secant& secant);

/// B <- B + SS' - BY (Y'BY)^-1 Y'B. With S and Y swapped, it is BFGS on an estimate of H itself.
void dfp_update(Matrix& inverse, const Secant& secant);

/// The BFGS matrix of the last few secants, which is never formed.
class LimitedMemory {
 public:
  explicit LimitedMemory(int capacity) : capacity_(capacity) {}

  /// Forgets the oldest secant once it is full, and ignores a missing one.
  void add(std::optional<Secant> secant);
  void clear() { secants_.clear(); }
  bool is_empty() const { return secants_.empty(); }
  /// B q by the two-loop recursion, from gamma P with gamma = tr S'Y / tr Y'PY of the newest
  /// secant. P is `initial`, or else the identity.
  Vector apply(Vector q, const LinearMap& initial = {}) const;

 private:
  int capacity_;
  std::deque<Secant> secants_;
};

}  // namespace ohmlens
