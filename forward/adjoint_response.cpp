#include <cmath>

#include "ohmlens/base/parallel.h"
#include "ohmlens/base/random.h"
#include "ohmlens/forward/patch_products.h"
#include "ohmlens/forward/response.h"
#include "ohmlens/forward/superposition.h"

namespace ohmlens {
namespace {

constexpr int n_probes = 16;

/// loads -= A_k(v) U
OHMLENS_SIMD_KERNEL void subtract_product(const Discretization& patches, Index k, const Vector& v,
                                          const Block& fields, Block& loads) {
  Vector product(fields.padded_columns());
  for (Index p = 0; p < patches.n_parameters(); ++p) {
    for (int row = patches.first_row[p]; row < patches.first_row[p + 1]; ++row) {
      patch_row_times(patches, k, row, v[p], fields, product.data());
      Lanes* load = as_lanes(loads.row(patches.row_unknown[row]));
      for (Index lane = 0; lane < product.size() / n_lanes; ++lane) {
        load[lane] -= as_lanes(product.data())[lane];
      }
    }
  }
}

/// The sum over wavenumbers and sources of w_k z' A_kp u. `product` is space for one row.
OHMLENS_SIMD_KERNEL double contract(const Discretization& patches, Index p, const Fields& adjoints,
                                    const Fields& fields, Vector& product) {
  Lanes sum{};
  for (Index k = 0; k < patches.n_wavenumbers(); ++k) {
    for (int row = patches.first_row[p]; row < patches.first_row[p + 1]; ++row) {
      patch_row_times(patches, k, row, patches.weights[k], fields[k], product.data());
      const Lanes* adjoint = as_lanes(adjoints[k].row(patches.row_unknown[row]));
      for (Index lane = 0; lane < product.size() / n_lanes; ++lane) {
        sum += adjoint[lane] * as_lanes(product.data())[lane];
      }
    }
  }
  return sum[0] + sum[1] + sum[2] + sum[3];
}

class AdjointResponse : public Response {
 public:
  AdjointResponse(std::shared_ptr<const System> system, const Protocol& protocol)
      : system_(std::move(system)),
        patches_(system_->model().discretization()),
        superposition_(protocol),
        fields_(system_->fields(superposition_.sources())),
        readings_(read(fields_)) {}

  const Vector& readings() const override { return readings_; }

  /// J v = -P A^-1 A(v) U
  Vector jacobian_times(const Vector& v) override {
    return read(system_->solve(fields_[0].columns(), [&](Index k, Block& loads) {
      subtract_product(patches_, k, v, fields_[k], loads);
    }));
  }

  /// (J'w)_p = -Z' A_p U, with Z = A^-1 P'w
  Vector transpose_times(const Vector& w) override {
    const Fields adjoints = system_->fields(superposition_.adjoint_currents(w).sparseView());
    Vector result(patches_.n_parameters());
    parallel_ranges(result.size(), 256, [&](Index begin, Index end) {
      Vector product(fields_[0].padded_columns());
      for (Index p = begin; p < end; ++p) {
        result[p] = -contract(patches_, p, adjoints, fields_, product);
      }
    });
    return result;
  }

  Vector normal_times(const Vector& weights, const Vector& v) override {
    return transpose_times(weights.cwiseProduct(jacobian_times(v)));
  }

  /// The mean of (J' W^1/2 z)^2 over random signs z.
  Vector normal_diagonal(const Vector& weights) override {
    Random random;
    Vector sum = Vector::Zero(patches_.n_parameters());
    for (int probe = 0; probe < n_probes; ++probe) {
      sum += transpose_times(weights.cwiseSqrt().cwiseProduct(sign_vector(weights.size(), random)))
                 .cwiseAbs2();
    }
    return sum / n_probes;
  }

 private:
  Vector read(const Fields& fields) const {
    return superposition_.readings(system_->model().electrode_potentials(fields));
  }

  std::shared_ptr<const System> system_;
  const Discretization& patches_;
  Superposition superposition_;
  Fields fields_;
  Vector readings_;
};

}  // namespace

std::unique_ptr<Response> adjoint_response(std::shared_ptr<const System> system,
                                           const Protocol& protocol) {
  return std::make_unique<AdjointResponse>(std::move(system), protocol);
}

}  // namespace ohmlens
