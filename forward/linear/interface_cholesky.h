#pragma once

#include "ohmlens/forward/division/interface.h"
#include "ohmlens/forward/linear/elimination.h"

namespace ohmlens {

/// What remains of a divided matrix when each rank has eliminated its inner unknowns: the sum of
/// their Schur complements on the interface. Every rank factorizes it.
class InterfaceCholesky {
 public:
  /// The interface must outlive it.
  explicit InterfaceCholesky(const Interface& interface);
  InterfaceCholesky(const InterfaceCholesky&) = delete;
  InterfaceCholesky& operator=(const InterfaceCholesky&) = delete;

  const Panels& panels() const { return panels_; }
  /// From this rank's factor, whose last panels hold its Schur complement.
  Vector factor(const Panels& own, const Vector& own_factor) const;

 private:
  const Interface& interface_;
  Panels panels_;
  Elimination elimination_{panels_};
};

}  // namespace ohmlens
