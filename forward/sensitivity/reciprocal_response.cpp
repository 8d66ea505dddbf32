#include <optional>
#include <variant>

#include "ohmlens/base/memory.h"
#include "ohmlens/base/parallel.h"
#include "ohmlens/forward/communicator.h"
#include "ohmlens/forward/layers/layered_model.h"
#include "ohmlens/forward/sensitivity/block_jacobian.h"
#include "ohmlens/forward/sensitivity/device_response.h"
#include "ohmlens/forward/sensitivity/factored_jacobian.h"
#include "ohmlens/forward/sensitivity/jacobian_tiles.h"
#include "ohmlens/forward/sensitivity/response.h"
#include "ohmlens/forward/sensitivity/tree_jacobian.h"
#include "ohmlens/forward/superposition.h"
#include "ohmlens/solver/compact_matrix.h"

namespace ohmlens {
namespace {

constexpr Index parameters_per_task = BlockJacobian::run_length;  // a cache line in each row

class ReciprocalResponse : public Response {
 public:
  ReciprocalResponse(const System& system, const Protocol& protocol, const JacobianOptions& options)
      : model_(system.model()),
        patches_(system.model().discretization()),
        conductivity_(system.conductivity()),
        is_sparse_(options.is_sparse),
        is_compressed_(options.is_compressed || model_.cell_tree() != nullptr),
        protocol_(protocol),
        superposition_(protocol, unit_currents(protocol.currents, electrodes_in(protocol))),
        fields_(system.fields(superposition_.sources())),
        readings_(superposition_.readings(system.model().electrode_potentials(fields_))) {
    if (options.is_formed_at_once) {
      jacobian();
    }
  }

  const Vector& readings() const override { return readings_; }
  Vector jacobian_times(const Vector& v) override {
    return std::visit([&](const auto& matrix) { return matrix.times(v); }, jacobian());
  }
  Vector transpose_times(const Vector& w) override {
    return std::visit([&](const auto& matrix) { return matrix.transpose_times(w); }, jacobian());
  }
  Matrix jacobian_times_columns(const Matrix& v) override {
    return std::visit(
        [&](const auto& matrix) {
          if constexpr (requires { matrix.times_columns(v); }) {
            return matrix.times_columns(v);
          }
          return Response::jacobian_times_columns(v);
        },
        jacobian());
  }
  Matrix transpose_times_columns(const Matrix& w) override {
    return std::visit(
        [&](const auto& matrix) {
          if constexpr (requires { matrix.transpose_times_columns(w); }) {
            return matrix.transpose_times_columns(w);
          }
          return Response::transpose_times_columns(w);
        },
        jacobian());
  }
  Vector normal_times(const Vector& weights, const Vector& v) override {
    return std::visit([&](const auto& matrix) { return matrix.normal_times(weights, v); },
                      jacobian());
  }
  Vector hessian_times(const Vector& /*pulls*/, const Vector& /*weights*/,
                       const Vector& /*v*/) override {
    throw std::logic_error("a formed Jacobian gives no Hessian");
  }
  Vector normal_diagonal(const Vector& weights) override {
    return std::visit([&](const auto& matrix) { return matrix.normal_diagonal(weights); },
                      jacobian());
  }

 private:
  using Jacobian = std::variant<CompactMatrix, FactoredJacobian, BlockJacobian, TreeJacobian>;

  const Jacobian& jacobian() {
    if (!jacobian_) {
      jacobian_.emplace(formed());
      fields_.clear();
    }
    return *jacobian_;
  }

  Jacobian formed() const {
    if (is_compressed_) {
      return TreeJacobian(model_, conductivity_, protocol_, superposition_.sources(), fields_);
    }
    const Tiling tiling = tiling_of(protocol_, superposition_.sources());
    return is_sparse_ || model_.ranks().size() > 1 ? in_blocks(tiling) : dense_or_factored(tiling);
  }

  CompactMatrix dense(const Tiling& tiling) const {
    CompactMatrix::Storage entries(tiling.readings.rows(), patches_.n_parameters());
    prefer_huge_pages(entries);
    parallel_ranges(entries.cols(), parameters_per_task, [&](Index begin, Index end) {
      entries.middleCols(begin, end - begin) =
          form_run(patches_, begin / parameters_per_task, fields_, tiling).cast<float>();
    });
    return CompactMatrix(std::move(entries));
  }

  Jacobian dense_or_factored(const Tiling& tiling) const {
    const SparseMatrix by_entry = tiling.readings;
    std::vector<int> in_use;
    for (int entry = 0; entry < by_entry.cols(); ++entry) {
      if (by_entry.col(entry).nonZeros() > 0) {
        in_use.push_back(entry);
      }
    }
    const Index n_pairs = std::ssize(in_use);
    if (5 * n_pairs > 3 * readings_.size() && by_entry.nonZeros() < 16 * readings_.size()) {
      return dense(tiling);
    }
    const SparseMatrix pairs = selection(by_entry.cols(), in_use).transpose();
    return FactoredJacobian(by_entry * pairs.transpose(), dense({tiling.corners, pairs}));
  }

  BlockJacobian in_blocks(const Tiling& tiling) const {
    BlockJacobian blocks(readings_.size(), conductivity_, model_.ranks());
    const auto columns_of = [&](Index run) -> Matrix {
      const Index first = run * BlockJacobian::run_length;
      const Index end = std::min(first + BlockJacobian::run_length, conductivity_.size());
      return patches_.n_rows(first, end) > 0 ? form_run(patches_, run, fields_, tiling)
                                             : Matrix(readings_.size(), 0);
    };
    const auto sizes_of = [&](Index run) -> Vector {
      const Matrix columns = columns_of(run);
      return columns.cwiseAbs() * scales_of_run(conductivity_, run).head(columns.cols());
    };
    blocks.fill(columns_of, is_sparse_ ? thresholds_to_drop(readings_, conductivity_.size(),
                                                            sizes_of, model_.ranks())
                                       : Vector::Zero(readings_.size()));
    return blocks;
  }

  ForwardModel model_;
  const Discretization& patches_;
  Vector conductivity_;
  bool is_sparse_;
  bool is_compressed_;
  const Protocol& protocol_;
  Superposition superposition_;
  Fields fields_;
  Vector readings_;
  std::optional<Jacobian> jacobian_;
};

}  // namespace

std::unique_ptr<Response> reciprocal_response(const System& system, const Protocol& protocol,
                                              const JacobianOptions& options) {
  if (const LayeredModel* const layers = system.model().layers()) {
    return layers->response(protocol, system.conductivity());
  }
  if (system.model().on_device() != nullptr) {
    return std::make_unique<DeviceResponse>(system, protocol, options);
  }
  return std::make_unique<ReciprocalResponse>(system, protocol, options);
}

}  // namespace ohmlens
