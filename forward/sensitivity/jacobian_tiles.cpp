#include "ohmlens/forward/sensitivity/jacobian_tiles.h"

#include <array>
#include <map>

#include "ohmlens/forward/sensitivity/block_jacobian.h"
#include "ohmlens/forward/sensitivity/patch_products.h"

namespace ohmlens {

namespace {

using kernels::tile_columns;
using kernels::tile_rows;
static_assert(tile_columns == Block::alignment);
constexpr int tile_size = tile_rows * tile_columns;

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

/// Far from all electrodes, the fields of high wavenumbers have died away. Where they are a
/// millionth of those of the first, their products are lost in the Jacobian's rounding. What all
/// sources share does not count: in a closed body it is huge, and cancels in every reading.
bool has_faded(const Discretization& patches, Index p, const Fields& fields, Index k) {
  for (int row = patches.first_row[p]; row < patches.first_row[p + 1]; ++row) {
    const auto first = fields[0].matrix().row(patches.row_unknown[row]);
    const auto own = fields[k].matrix().row(patches.row_unknown[row]);
    if (k == 0 || own.cwiseAbs().maxCoeff() > 1e-6 * (first.maxCoeff() - first.minCoeff())) {
      return false;
    }
  }
  return true;
}

OHMLENS_SIMD_KERNEL void form_tiles(const Discretization& patches, Index p, const Fields& fields,
                                    const Tiling& tiling, Block& products, Vector& tiles) {
  tiles.setZero();
  std::array<const double*, rows_per_pass> potentials{};
  std::size_t count = 0;
  for (Index k = 0; k < patches.n_wavenumbers() && !has_faded(patches, p, fields, k); ++k) {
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

}  // namespace

Tiling tiling_of(const Protocol& protocol, const SparseMatrix& sources) {
  const SparseMatrix currents = sources.transpose() * protocol.currents;
  const SparseMatrix measurements = sources.transpose() * protocol.measurements;
  Tiling tiling;
  std::map<std::array<int, 2>, int> numbers;
  std::vector<Triplet> terms;
  for (int i = 0; i < std::ssize(protocol.readings); ++i) {
    const auto [source, measurement] = protocol.readings[i];
    for (SparseMatrix::InnerIterator current(currents, source); current; ++current) {
      for (SparseMatrix::InnerIterator probe(measurements, measurement); probe; ++probe) {
        const int row = std::min(current.index(), probe.index());
        const int column = std::max(current.index(), probe.index());
        const std::array corner{row - row % tile_rows, column - column % tile_columns};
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

Matrix form_columns(const Discretization& patches, std::span<const int> parameters,
                    const Fields& fields, const Tiling& tiling) {
  Block products(rows_per_pass, fields[0].columns());
  Vector tiles(tiling.readings.cols());
  Matrix columns(tiling.readings.rows(), parameters.size());
  for (Index column = 0; column < columns.cols(); ++column) {
    form_tiles(patches, parameters[column], fields, tiling, products, tiles);
    columns.col(column).noalias() = tiling.readings * tiles;
  }
  return columns;
}

Matrix form_run(const Discretization& patches, Index run, const Fields& fields,
                const Tiling& tiling) {
  const Index first = run * BlockJacobian::run_length;
  std::vector<int> parameters(std::min(BlockJacobian::run_length, patches.n_parameters() - first));
  std::ranges::iota(parameters, static_cast<int>(first));
  return form_columns(patches, parameters, fields, tiling);
}

}  // namespace ohmlens
