#pragma once

#include <memory>

#include "ohmlens/inverse/roughness.h"

namespace ohmlens {

/// A roughness x'Rx with its factorization.
class Smoothness {
 public:
  explicit Smoothness(Roughness terms);
  explicit Smoothness(const Mesh& mesh) : Smoothness(roughness_of(mesh)) {}
  ~Smoothness();

  const Roughness& terms() const { return terms_; }
  Index size() const { return matrix_.rows(); }
  double roughness(const Vector& x) const { return x.dot(times(x)); }
  /// R x
  Vector times(const Vector& x) const { return matrix_ * x; }
  /// R^-1 x, the preconditioner of every Gauss-Newton step.
  Vector solve(const Vector& x) const;
  /// C z, where C C' = R^-1, so that the result's roughness is |z|^2.
  Vector colour(const Vector& z) const;
  Vector colour_transposed(const Vector& x) const;

 private:
  struct Factor;
  Roughness terms_;
  SparseMatrix matrix_;
  std::unique_ptr<Factor> factor_;
};

}  // namespace ohmlens
