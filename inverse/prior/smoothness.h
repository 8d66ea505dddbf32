#pragma once

#include "ohmlens/inverse/prior/prior.h"
#include "ohmlens/inverse/prior/roughness.h"

namespace ohmlens {

/// The prior whose penalty is a roughness, with its factorization.
class Smoothness : public Prior {
 public:
  explicit Smoothness(Roughness terms);
  explicit Smoothness(const Mesh& mesh) : Smoothness(roughness_of(mesh)) {}
  ~Smoothness() override;

  const Roughness& terms() const { return terms_; }
  Index size() const override { return matrix_.rows(); }
  Vector times(const Vector& x) const override { return matrix_ * x; }
  Vector solve(const Vector& x) const override;
  DeviceMap solver_on(const Device& device) const override;
  Vector colour(const Vector& z) const override;
  Vector colour_transposed(const Vector& x) const override;
  std::unique_ptr<Prior> localized_at(const Vector& departure) const override {
    return std::make_unique<Smoothness>(localized_roughness(departure, terms_));
  }

 private:
  struct Factors;

  Roughness terms_;
  SparseMatrix matrix_;
  std::unique_ptr<Factors> factors_;
};

/// The sum of weight x |jump| over the links of a roughness.
inline PriorAt total_variation(const Roughness& roughness) {
  return [roughness](const Vector& departure) {
    return std::make_unique<Smoothness>(total_variation_at(departure, roughness));
  };
}

}  // namespace ohmlens
