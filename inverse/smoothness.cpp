#include "ohmlens/inverse/smoothness.h"

#include <Eigen/SparseCholesky>

namespace ohmlens {

struct Smoothness::Factor : Eigen::SimplicialLDLT<SparseMatrix> {};

Smoothness::Smoothness(const Mesh& mesh) : factor_(std::make_unique<Factor>()) {
  std::vector<Triplet> entries;
  for (const auto& [first, second, size] : inner_faces(mesh)) {
    const double coupling = size / (mesh.centre(first) - mesh.centre(second)).norm();
    entries.insert(entries.end(), {{first, first, coupling},
                                   {second, second, coupling},
                                   {first, second, -coupling},
                                   {second, first, -coupling}});
  }
  const auto [low, high] = mesh.bounds();
  for (int cell = 0; cell < mesh.n_cells(); ++cell) {
    entries.emplace_back(cell, cell, mesh.size(cell) / (high - low).squaredNorm());
  }
  matrix_ = sparse_matrix(mesh.n_cells(), mesh.n_cells(), entries);
  factor_->compute(matrix_);
}

Smoothness::~Smoothness() = default;

Vector Smoothness::solve(const Vector& x) const { return factor_->solve(x); }

// R = P' L D L' P, so C = P' L^-T D^-1/2.
Vector Smoothness::colour(const Vector& z) const {
  return factor_->permutationPinv() *
         factor_->matrixU().solve(z.cwiseQuotient(factor_->vectorD().cwiseSqrt()));
}

Vector Smoothness::colour_transposed(const Vector& x) const {
  return factor_->matrixL()
      .solve(factor_->permutationP() * x)
      .cwiseQuotient(factor_->vectorD().cwiseSqrt());
}

}  // namespace ohmlens
