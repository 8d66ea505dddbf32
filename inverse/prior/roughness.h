#pragma once

#include "ohmlens/forward/linear/sparse_root.h"
#include "ohmlens/meshes/mesh.h"

namespace ohmlens {

/// A penalty on the unknowns: the sum of weight x (x_first - x_second)^2 over the links, plus that
/// of damping x x^2.
struct Roughness {
  struct Link {
    int first;
    int second;
    double weight;
  };

  std::vector<Link> links;
  Vector damping;
  /// Copies share it, since most of them change only weights.
  std::shared_ptr<SharedAnalysis> analysis = std::make_shared<SharedAnalysis>();

  SparseMatrix matrix() const;
  /// Adds unknowns that no cell is linked to, such as contacts.
  void append(Index count, double their_damping);
};

/// The integral of |grad x|^2 + x^2 / L^2, with gradients as differences across faces. By default L
/// is the mesh's diameter, and its term only makes the penalty definite.
///
/// On tetrahedra the integrand is divided by their edge length. A blob then costs the same at every
/// scale, as in 2D; otherwise the small cells at the electrodes would take up the noise.
Roughness roughness_of(const Mesh& mesh, double length = 0);

/// The quadratic penalty that touches the total variation, the sum of weight x |jump|, at x. It is
/// scaled to have the same value there as `smooth`.
Roughness total_variation_at(const Vector& x, Roughness smooth);

/// Expects jumps of a variance that is partly the same everywhere, and partly that of x nearby.
Roughness localized_roughness(const Vector& x, Roughness uniform);

}  // namespace ohmlens
