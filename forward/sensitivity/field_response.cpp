#include <algorithm>
#include <cmath>
#include <optional>

#include "ohmlens/base/dense.h"
#include "ohmlens/base/parallel_sum.h"
#include "ohmlens/base/random.h"
#include "ohmlens/forward/sensitivity/patch_products.h"
#include "ohmlens/forward/sensitivity/response.h"
#include "ohmlens/forward/superposition.h"

namespace ohmlens {
namespace {

constexpr int n_probes = 16;
constexpr Index rows_per_task = 512;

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

/// Each wavenumber's fields times a matrix.
Fields combine(const Fields& fields, const Matrix& coefficients) {
  Fields result;
  for (const Block& block : fields) {
    Block& target = result.emplace_back(block.matrix().rows(), coefficients.cols());
    parallel_ranges(block.matrix().rows(), rows_per_task, [&](Index begin, Index end) {
      target.matrix().middleRows(begin, end - begin).noalias() =
          block.matrix().middleRows(begin, end - begin) * coefficients;
    });
  }
  return result;
}

/// Each known mixture takes the place of one source, whose field follows from all the others.
Fields fields_of(const System& system, const Span& span, const KnownFields& known) {
  const Index k = known.mixtures.cols();
  if (k == 0 || k > span.size()) {
    return system.fields(span.sources);
  }
  const Matrix shares = span.combinations * known.mixtures;  // sources x known
  const std::vector<Index> replaced = pivot_rows(shares);
  const Matrix inverse = solve_square(shares(replaced, Eigen::all), Matrix::Identity(k, k));
  if (!(inverse.norm() * shares.norm() < 1e8)) {
    return system.fields(span.sources);
  }
  std::vector<Index> others;
  for (Index source = 0; source < span.size(); ++source) {
    if (std::ranges::count(replaced, source) == 0) {
      others.push_back(source);
    }
  }
  const Fields solved = system.fields(span.sources * selection(span.size(), others));
  const Fields of_known = combine(known.fields, inverse);
  const Fields of_others = combine(solved, shares(others, Eigen::all) * inverse);
  Fields fields;
  for (std::size_t wave = 0; wave < solved.size(); ++wave) {
    auto all = fields.emplace_back(solved[wave].matrix().rows(), span.size()).matrix();
    all(Eigen::all, others) = solved[wave].matrix();
    all(Eigen::all, replaced) = of_known[wave].matrix() - of_others[wave].matrix();
  }
  return fields;
}

/// With U the sources' fields and Z the receivers', J v = -Z' A(v) U and (J'w)_p = -(Z w)' A_p U.
/// Without `receivers_`, each product with Z is a solve.
class FieldResponse : public Response {
 public:
  FieldResponse(std::shared_ptr<const System> system, const Protocol& protocol, Span sources,
                std::optional<Span> receivers, KnownFields known)
      : system_(std::move(system)),
        patches_(system_->model().discretization()),
        protocol_(protocol),
        superposition_(protocol, std::move(sources)),
        receivers_(std::move(receivers)),
        known_(std::move(known)) {
    const ForwardModel& model = system_->model();
    if (receivers_ && receivers_->size() < superposition_.span().size() - known_.mixtures.cols()) {
      readings_ = read_receivers(model.electrode_potentials(receiver_fields()).transpose() *
                                 superposition_.sources());
    } else {
      readings_ = superposition_.readings(model.electrode_potentials(source_fields()));
    }
  }

  const Vector& readings() const override { return readings_; }

  Vector jacobian_times(const Vector& v) override {
    if (!receivers_) {
      return read(perturbed_fields(v));
    }
    const Fields& fields = source_fields();
    const Fields& receivers = receiver_fields();
    Matrix voltages = Matrix::Zero(receivers_.value().size(), fields[0].columns());
    for (Index k = 0; k < patches_.n_wavenumbers(); ++k) {
      Block loads(patches_.n_unknowns, fields[k].columns());
      subtract_product(patches_, k, v, fields[k], loads);
      voltages += patches_.weights[k] *
                  parallel_sum<Matrix>(
                      patches_.n_unknowns, 4, voltages.rows(), voltages.cols(),
                      [&](Index begin, Index end, Matrix& sum) {
                        sum.noalias() =
                            receivers[k].matrix().middleRows(begin, end - begin).transpose() *
                            loads.matrix().middleRows(begin, end - begin);
                      });
    }
    return read_receivers(patches_.interface.ranks.summed(std::move(voltages)));
  }

  Vector transpose_times(const Vector& w) override {
    last_weights_ = w;
    last_adjoints_ = adjoint_fields(w);
    return contract_all(last_adjoints_, source_fields());
  }

  Vector normal_times(const Vector& weights, const Vector& v) override {
    return contract_all(adjoint_fields(weights.cwiseProduct(jacobian_times(v))), source_fields());
  }

  /// Along v the fields change by dU = -A^-1 A(v) U, and the adjoint fields Z of the pulls by
  /// dZ = A^-1 (P' W J v - A(v) Z). The gradient -Z' A_p U changes by -dZ' A_p U - Z' A_p dU.
  Vector hessian_times(const Vector& pulls, const Vector& weights, const Vector& v) override {
    if (last_weights_.size() == 0 || last_weights_ != pulls) {
      transpose_times(pulls);
    }
    const Fields changes = perturbed_fields(v);
    const Matrix currents =
        protocol_.measurements * superposition_.to_voltages(weights.cwiseProduct(read(changes)));
    const Fields adjoint_changes = system_->solve(changes[0].columns(), [&](Index k, Block& loads) {
      loads.matrix() += patches_.electrodes * currents;
      subtract_product(patches_, k, v, last_adjoints_[k], loads);
    });
    return contract_all(adjoint_changes, source_fields()) + contract_all(last_adjoints_, changes);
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
  const Fields& source_fields() {
    if (source_fields_.empty()) {
      source_fields_ = fields_of(*system_, superposition_.span(), std::exchange(known_, {}));
    }
    return source_fields_;
  }

  const Fields& receiver_fields() {
    if (receiver_fields_.empty()) {
      receiver_fields_ = system_->fields(receivers_.value().sources);
    }
    return receiver_fields_;
  }

  Fields perturbed_fields(const Vector& v) {
    const Fields& fields = source_fields();
    return system_->solve(fields[0].columns(), [&](Index k, Block& loads) {
      subtract_product(patches_, k, v, fields[k], loads);
    });
  }

  Fields adjoint_fields(const Vector& w) {
    const Matrix voltages = superposition_.to_voltages(w);
    return receivers_ ? combine(receiver_fields(), receivers_.value().combinations * voltages)
                      : system_->fields(Matrix(protocol_.measurements * voltages).sparseView());
  }

  Vector contract_all(const Fields& adjoints, const Fields& fields) const {
    Vector result(patches_.n_parameters());
    parallel_ranges(result.size(), 256, [&](Index begin, Index end) {
      Vector product(fields[0].padded_columns());
      for (Index p = begin; p < end; ++p) {
        result[p] = -contract(patches_, p, adjoints, fields, product);
      }
    });
    return patches_.interface.ranks.summed(std::move(result));
  }

  Vector read(const Fields& fields) const {
    return superposition_.readings(system_->model().electrode_potentials(fields));
  }
  /// From the span of the receivers x that of the sources.
  Vector read_receivers(const Matrix& voltages) const {
    return superposition_.from_voltages(receivers_.value().combinations.transpose() * voltages);
  }

  std::shared_ptr<const System> system_;
  const Discretization& patches_;
  const Protocol& protocol_;
  Superposition superposition_;
  std::optional<Span> receivers_;
  KnownFields known_;
  Fields source_fields_;
  Fields receiver_fields_;
  Vector readings_;
  Vector last_weights_;  // of `transpose_times`, whose adjoint fields a Hessian product needs
  Fields last_adjoints_;
};

}  // namespace

std::unique_ptr<Response> adjoint_response(std::shared_ptr<const System> system,
                                           const Protocol& protocol, bool superposes) {
  return std::make_unique<FieldResponse>(
      std::move(system), protocol, (superposes ? span_of : separate_sources)(protocol.currents),
      std::nullopt, KnownFields());
}

std::unique_ptr<Response> stored_field_response(std::shared_ptr<const System> system,
                                                const Protocol& protocol, KnownFields known) {
  return std::make_unique<FieldResponse>(std::move(system), protocol, span_of(protocol.currents),
                                         span_of(protocol.measurements), std::move(known));
}

}  // namespace ohmlens
