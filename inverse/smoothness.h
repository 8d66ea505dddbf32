#pragma once

#include <memory>

#include "ohmlens/meshes/mesh.h"

namespace ohmlens {

/// The roughness x'Rx of a cell-wise field: the integral of |grad x|^2 + x^2 / L^2, with gradients
/// as differences across faces. L is the mesh's diameter; its term only makes R definite.
/// On tetrahedra the integrand is divided by their edge length. A blob then costs the same at every
/// scale, as in 2D; otherwise the small cells at the electrodes would take up the noise.
class Smoothness {
 public:
  explicit Smoothness(const Mesh& mesh);
  ~Smoothness();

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
  SparseMatrix matrix_;
  std::unique_ptr<Factor> factor_;
};

}  // namespace ohmlens
