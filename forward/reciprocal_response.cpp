#include <array>
#include <map>
#include <optional>
#include <variant>

#include "ohmlens/base/compact_matrix.h"
#include "ohmlens/base/memory.h"
#include "ohmlens/base/parallel.h"
#include "ohmlens/forward/block_jacobian.h"
#include "ohmlens/forward/factored_jacobian.h"
#include "ohmlens/forward/patch_products.h"
#include "ohmlens/forward/ranks.h"
#include "ohmlens/forward/response.h"
#include "ohmlens/forward/superposition.h"

// With the electrode fields U_k, S_p = -sum_k w_k U_k' A_kp U_k holds the derivative of every
// pole-pole potential by parameter p, and a reading's derivative is a few of its entries. S_p is
// symmetric, and only the tiles that some reading needs are formed.

namespace ohmlens {
namespace {

constexpr int tile_rows = 4;
constexpr int tile_columns = Block::alignment;
constexpr int tile_size = tile_rows * tile_columns;
constexpr Index parameters_per_task = BlockJacobian::run_length;  // a cache line in each row
/// A sparse Jacobian drops a run of parameters that changes a reading by less than this share of
/// it, when their conductivities change by a factor of e.
constexpr double negligible_share = 1e-4;

struct Tiling {
  std::vector<std::pair<int, int>> corners;               // first row and column of each tile
  Eigen::SparseMatrix<double, Eigen::RowMajor> readings;  // readings x entries of all tiles
};

Tiling tiling_of(const Protocol& protocol, const SparseMatrix& sources) {
  const SparseMatrix currents = sources.transpose() * protocol.currents;
  const SparseMatrix measurements = sources.transpose() * protocol.measurements;
  Tiling tiling;
  std::map<std::pair<int, int>, int> numbers;
  std::vector<Triplet> terms;
  for (int i = 0; i < std::ssize(protocol.readings); ++i) {
    const auto [source, measurement] = protocol.readings[i];
    for (SparseMatrix::InnerIterator current(currents, source); current; ++current) {
      for (SparseMatrix::InnerIterator probe(measurements, measurement); probe; ++probe) {
        const int row = std::min(current.index(), probe.index());
        const int column = std::max(current.index(), probe.index());
        const std::pair corner(row - row % tile_rows, column - column % tile_columns);
        const auto [tile, is_new] = numbers.try_emplace(corner, tiling.corners.size());
        if (is_new) {
          tiling.corners.push_back(corner);
        }
        terms.emplace_back(
            i, tile->second * tile_size + row % tile_rows * tile_columns + column % tile_columns,
            current.value() * probe.value());
      }
    }
  }
  tiling.readings =
      sparse_matrix(std::ssize(protocol.readings), std::ssize(tiling.corners) * tile_size, terms);
  return tiling;
}

/// Adds left' right to the tiles. `left` points to each row; `right` holds them one after another.
void add_tiles(const Tiling& tiling, std::span<const double* const> left, const Block& right,
               double* tiles) {
  for (const auto& [row, column] : tiling.corners) {
    std::array<Lanes, 2 * tile_rows> sums;
    std::copy_n(as_lanes(tiles), sums.size(), sums.begin());
    for (std::size_t inner = 0; inner < left.size(); ++inner) {
      const Lanes* products = as_lanes(right.row(inner) + column);
      for (int i = 0; i < tile_rows; ++i) {
        sums[2 * i] += left[inner][row + i] * products[0];
        sums[2 * i + 1] += left[inner][row + i] * products[1];
      }
    }
    std::ranges::copy(sums, as_lanes(tiles));
    tiles += tile_size;
  }
}

constexpr int rows_per_pass = 32;  // keeps both factors of a product in the first-level cache

OHMLENS_SIMD_KERNEL void form_tiles(const Discretization& patches, Index p, const Fields& fields,
                                    const Tiling& tiling, Block& products, Vector& tiles) {
  tiles.setZero();
  std::array<const double*, rows_per_pass> potentials{};
  std::size_t count = 0;
  for (Index k = 0; k < patches.n_wavenumbers(); ++k) {
    for (int row = patches.first_row[p]; row < patches.first_row[p + 1]; ++row) {
      potentials[count] = fields[k].row(patches.row_unknown[row]);
      patch_row_times(patches, k, row, -patches.weights[k], fields[k], products.row(count));
      if (++count == rows_per_pass) {
        add_tiles(tiling, potentials, products, tiles.data());
        count = 0;
      }
    }
  }
  add_tiles(tiling, std::span(potentials).first(count), products, tiles.data());
}

/// The Jacobian's columns for one run of parameters.
Matrix form_run(const Discretization& patches, Index run, const Fields& fields,
                const Tiling& tiling) {
  const Index first = run * parameters_per_task;
  Block products(rows_per_pass, fields[0].columns());
  Vector tiles(tiling.readings.cols());
  Matrix columns(tiling.readings.rows(),
                 std::min(parameters_per_task, patches.n_parameters() - first));
  for (Index column = 0; column < columns.cols(); ++column) {
    form_tiles(patches, first + column, fields, tiling, products, tiles);
    columns.col(column).noalias() = tiling.readings * tiles;
  }
  return columns;
}

class ReciprocalResponse : public Response {
 public:
  ReciprocalResponse(const System& system, const Protocol& protocol, const JacobianOptions& options)
      : patches_(system.model().discretization()),
        conductivity_(system.conductivity()),
        is_sparse_(options.is_sparse),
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
  using Jacobian = std::variant<CompactMatrix, FactoredJacobian, BlockJacobian>;

  const Jacobian& jacobian() {
    if (!jacobian_) {
      const Tiling tiling = tiling_of(protocol_, superposition_.sources());
      jacobian_ =
          is_sparse_ || n_ranks() > 1 ? Jacobian(in_blocks(tiling)) : dense_or_factored(tiling);
      fields_.clear();
    }
    return *jacobian_;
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
    std::vector<Triplet> selection;
    for (int entry = 0; entry < by_entry.cols(); ++entry) {
      if (by_entry.col(entry).nonZeros() > 0) {
        selection.emplace_back(selection.size(), entry, 1.0);
      }
    }
    const Index n_pairs = std::ssize(selection);
    if (5 * n_pairs > 3 * readings_.size() && by_entry.nonZeros() < 16 * readings_.size()) {
      return dense(tiling);
    }
    const SparseMatrix pairs = sparse_matrix(n_pairs, by_entry.cols(), selection);
    return FactoredJacobian(by_entry * pairs.transpose(), dense({tiling.corners, pairs}));
  }

  /// The negligible share, doubled until a sample of the runs stays within the limit of entries.
  double share_to_drop(const Tiling& tiling, Index n_runs) const {
    constexpr Index n_samples = 128;
    constexpr int max_doublings = 8;
    const Index stride = std::max<Index>(n_runs / n_samples, 8);
    Matrix kept = Matrix::Zero(max_doublings, n_runs / stride);
    parallel_for(kept.cols(), [&](Index sample) {
      const Index run = sample * stride + stride / 2;
      const Matrix columns = form_run(patches_, run, fields_, tiling);
      const Vector sizes =
          columns.cwiseAbs() * conductivity_.segment(run * parameters_per_task, columns.cols());
      for (int doubling = 0; doubling < max_doublings; ++doubling) {
        kept(doubling, sample) = static_cast<double>(
            (sizes.array() > std::ldexp(negligible_share, doubling) * readings_.array().abs())
                .count());
      }
    });
    int doubling = 0;
    while (doubling < max_doublings && kept.row(doubling).sum() * stride * parameters_per_task >
                                           1.0 * max_entries_per_reading * readings_.size()) {
      ++doubling;
    }
    return std::ldexp(negligible_share, doubling);
  }

  BlockJacobian in_blocks(const Tiling& tiling) const {
    BlockJacobian blocks(readings_.size(), conductivity_);
    const Vector thresholds =
        (is_sparse_ ? share_to_drop(tiling, blocks.n_runs()) : 0) * readings_.cwiseAbs();
    blocks.fill([&](Index run) { return form_run(patches_, run, fields_, tiling); }, thresholds);
    return blocks;
  }

  const Discretization& patches_;
  Vector conductivity_;
  bool is_sparse_;
  const Protocol& protocol_;
  Superposition superposition_;
  Fields fields_;
  Vector readings_;
  std::optional<Jacobian> jacobian_;
};

}  // namespace

std::unique_ptr<Response> reciprocal_response(const System& system, const Protocol& protocol,
                                              const JacobianOptions& options) {
  return std::make_unique<ReciprocalResponse>(system, protocol, options);
}

}  // namespace ohmlens
