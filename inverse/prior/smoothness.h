#pragma once

#include "ohmlens/inverse/prior/prior.h"
#include "ohmlens/inverse/prior/roughness.h"

namespace ohmlens {

/// The prior whose penalty is a roughness, with its factorization.
class Smoothness : public Prior {
 public:
  explicit Smoothness(Roughness terms)
      : terms_(std::move(terms)), matrix_(terms_.matrix()), root_(matrix_, *terms_.analysis) {}
  explicit Smoothness(const Mesh& mesh) : Smoothness(roughness_of(mesh)) {}

  const Roughness& terms() const { return terms_; }
  Index size() const override { return matrix_.rows(); }
  Vector times(const Vector& x) const override { return matrix_ * x; }
  Vector solve(const Vector& x) const override { return colour(colour_transposed(x)); }
  DeviceMap solver_on(const Device& device) const override { return root_.solver_on(device); }
  Vector colour(const Vector& z) const override { return colour_strip(z); }
  Vector colour_transposed(const Vector& x) const override { return colour_transposed_strip(x); }
  Matrix colour_strip(const Matrix& z) const override { return root_.solve_transposed(z); }
  Matrix colour_transposed_strip(const Matrix& x) const override { return root_.solve(x); }
  std::unique_ptr<Prior> localized_at(const Vector& departure) const override {
    return std::make_unique<Smoothness>(localized_roughness(departure, terms_));
  }

 private:
  Roughness terms_;
  SparseMatrix matrix_;
  SparseRoot root_;
};

/// The sum of weight x |jump| over the links of a roughness.
inline PriorAt total_variation(const Roughness& roughness) {
  return [roughness](const Vector& departure) {
    return std::make_unique<Smoothness>(total_variation_at(departure, roughness));
  };
}

}  // namespace ohmlens
