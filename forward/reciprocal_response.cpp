#include <array>
#include <map>
#include <optional>

#include "ohmlens/base/compact_matrix.h"
#include "ohmlens/base/parallel.h"
#include "ohmlens/forward/patch_products.h"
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
constexpr Index parameters_per_task = 16;  // a cache line in each row of the Jacobian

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

CompactMatrix form_jacobian(const Discretization& patches, const Fields& fields,
                            const Tiling& tiling) {
  CompactMatrix::Storage jacobian(tiling.readings.rows(), patches.n_parameters());
  parallel_ranges(jacobian.cols(), parameters_per_task, [&](Index begin, Index end) {
    Block products(rows_per_pass, fields[0].columns());
    Vector tiles(tiling.readings.cols());
    Matrix columns(jacobian.rows(), end - begin);
    for (Index p = begin; p < end; ++p) {
      form_tiles(patches, p, fields, tiling, products, tiles);
      columns.col(p - begin).noalias() = tiling.readings * tiles;
    }
    jacobian.middleCols(begin, end - begin) = columns.cast<float>();
  });
  return CompactMatrix(std::move(jacobian));
}

class ReciprocalResponse : public Response {
 public:
  ReciprocalResponse(const System& system, const Protocol& protocol)
      : patches_(system.model().discretization()),
        protocol_(protocol),
        superposition_(protocol, unit_currents(protocol.currents, electrodes_in(protocol))),
        fields_(system.fields(superposition_.sources())),
        readings_(superposition_.readings(system.model().electrode_potentials(fields_))) {}

  const Vector& readings() const override { return readings_; }
  Vector jacobian_times(const Vector& v) override { return jacobian().times(v); }
  Vector transpose_times(const Vector& w) override { return jacobian().transpose_times(w); }
  Vector normal_times(const Vector& weights, const Vector& v) override {
    return jacobian().normal_times(weights, v);
  }
  Vector hessian_times(const Vector& /*pulls*/, const Vector& /*weights*/,
                       const Vector& /*v*/) override {
    throw std::logic_error("a formed Jacobian gives no Hessian");
  }
  Vector normal_diagonal(const Vector& weights) override {
    return jacobian().normal_diagonal(weights);
  }

 private:
  const CompactMatrix& jacobian() {
    if (!jacobian_) {
      jacobian_ = form_jacobian(patches_, fields_, tiling_of(protocol_, superposition_.sources()));
      fields_.clear();
    }
    return *jacobian_;
  }

  const Discretization& patches_;
  const Protocol& protocol_;
  Superposition superposition_;
  Fields fields_;
  Vector readings_;
  std::optional<CompactMatrix> jacobian_;
};

}  // namespace

std::unique_ptr<Response> reciprocal_response(const System& system, const Protocol& protocol) {
  return std::make_unique<ReciprocalResponse>(system, protocol);
}

}  // namespace ohmlens
