#pragma once

#include <future>

#include "ohmlens/forward/division/subdomain.h"

namespace ohmlens {

/// Lagrange elements on a subdomain, for unit conductivity. A column of `stiffness` or `mass` holds
/// one cell's matrix; only 2D needs `mass`.
struct FiniteElements {
  struct FarFace {
    int cell;
    Position centre;
    Position normal;  // outward
    Vector mass;      // over the face, in the cell's unknowns
  };

  /// Under one electrode of finite size.
  struct Contact {
    std::vector<int> unknowns;  // of each face in turn
    std::vector<Matrix> masses;
  };

  int n_unknowns = 0;
  Eigen::MatrixXi unknowns;  // a column for each cell, in an order of elimination
  Matrix stiffness;
  Matrix mass;
  std::vector<FarFace> far_faces;
  std::vector<Contact> contacts;
  std::vector<Triplet> electrodes;  // unknown, electrode, and the shape function there
  std::vector<double> shared_keys;  // of the last unknowns, which other ranks have too
};

/// Degree 1 or 2, on triangles, tetrahedra, rectangles or bricks.
FiniteElements finite_elements(const Domain& domain, const Subdomain& part, int degree);

/// Starts to load deal.II, so that reading and meshing can go on meanwhile. The result waits for
/// the loading when it is destroyed.
[[nodiscard]] std::future<void> load_finite_elements();

struct DealiiPlugIn {
  static constexpr auto name = "dealii";

  decltype(&ohmlens::finite_elements) finite_elements;
};

}  // namespace ohmlens
