#include "ohmlens/forward/sweeps.h"

#include <cblas.h>

#include <algorithm>
#include <array>

#include "ohmlens/base/parallel.h"
#include "ohmlens/base/simd.h"

namespace ohmlens {
namespace {

/// Solves L D L' x = b for `width` groups of lanes, in rows that lie `stride` groups apart. Each
/// column of L starts with its entry of D.
template <int width>
void sweep(const cholmod_factor& factor, Lanes* block, Index stride) {
  const auto* first = static_cast<const int*>(factor.p);
  const auto* count = static_cast<const int*>(factor.nz);
  const auto* rows = static_cast<const int*>(factor.i);
  const auto* values = static_cast<const double*>(factor.x);
  const auto n = static_cast<Index>(factor.n);
  std::array<Lanes, width> x;
  for (Index j = 0; j < n; ++j) {
    // Point sources leave zeros everywhere but on their ancestors in the elimination tree.
    auto nonzero = Lanes{} != Lanes{};
    for (int lane = 0; lane < width; ++lane) {
      x[lane] = block[j * stride + lane];
      nonzero |= x[lane] != Lanes{};
    }
    if ((nonzero[0] | nonzero[1] | nonzero[2] | nonzero[3]) == 0) {
      continue;
    }
    for (int entry = first[j] + 1, end = first[j] + count[j]; entry < end; ++entry) {
      Lanes* row = block + rows[entry] * stride;
      const double value = values[entry];
      for (int lane = 0; lane < width; ++lane) {
        row[lane] -= value * x[lane];
      }
    }
  }
  for (Index j = n - 1; j >= 0; --j) {
    const double inverse_pivot = 1 / values[first[j]];
    for (int lane = 0; lane < width; ++lane) {
      x[lane] = inverse_pivot * block[j * stride + lane];
    }
    for (int entry = first[j] + count[j] - 1; entry > first[j]; --entry) {
      const Lanes* row = block + rows[entry] * stride;
      for (int lane = 0; lane < width; ++lane) {
        x[lane] -= values[entry] * row[lane];
      }
    }
    for (int lane = 0; lane < width; ++lane) {
      block[j * stride + lane] = x[lane];
    }
  }
}

constexpr Index max_strip_lines = 6;  // 48 columns: 12 of the 16 AVX2 registers

OHMLENS_SIMD_KERNEL void sweep_strip(const cholmod_factor& factor, Lanes* block, Index stride,
                                     Index n_lines) {
  switch (n_lines) {
    case 1:
      return sweep<2>(factor, block, stride);
    case 2:
      return sweep<4>(factor, block, stride);
    case 3:
      return sweep<6>(factor, block, stride);
    case 4:
      return sweep<8>(factor, block, stride);
    case 5:
      return sweep<10>(factor, block, stride);
    default:
      return sweep<12>(factor, block, stride);
  }
}

/// A run of columns of L with one pattern, stored as a dense block by columns.
struct Supernode {
  Supernode(const cholmod_factor& factor, std::size_t index) {
    const auto at = [&](const void* list, std::size_t shift) {
      return static_cast<const int*>(list)[index + shift];
    };
    first = at(factor.super, 0);
    width = at(factor.super, 1) - first;
    height = at(factor.pi, 1) - at(factor.pi, 0);
    rows_below = {static_cast<const int*>(factor.s) + at(factor.pi, 0) + width,
                  static_cast<std::size_t>(height - width)};
    values = static_cast<const double*>(factor.x) + at(factor.px, 0);
  }

  int first;
  int width;
  int height;
  std::span<const int> rows_below;
  const double* values;
};

/// For `count` columns of the block from `offset`. To BLAS, rows of the block are columns, so it
/// solves X L' = B and then X L = B.
OHMLENS_SIMD_KERNEL void sweep_supernode_strip(const cholmod_factor& factor, Block& block,
                                               Index offset, int count) {
  const auto stride = static_cast<int>(block.padded_columns());
  const auto lanes = [&](Index row) { return as_lanes(block.row(row) + offset); };
  Block below(static_cast<Index>(factor.maxesize) + 1, count);
  for (std::size_t index = 0; index < factor.nsuper; ++index) {
    const Supernode node(factor, index);
    auto nonzero = Lanes{} != Lanes{};
    for (int row = node.first; row < node.first + node.width; ++row) {
      for (int lane = 0; lane < count / n_lanes; ++lane) {
        nonzero |= lanes(row)[lane] != Lanes{};
      }
    }
    if ((nonzero[0] | nonzero[1] | nonzero[2] | nonzero[3]) == 0) {
      continue;
    }
    double* x = block.row(node.first) + offset;
    cblas_dtrsm(CblasColMajor, CblasRight, CblasLower, CblasTrans, CblasNonUnit, count, node.width,
                1, node.values, node.height, x, stride);
    cblas_dgemm(CblasColMajor, CblasNoTrans, CblasTrans, count, node.height - node.width,
                node.width, 1, x, stride, node.values + node.width, node.height, 0, below.row(0),
                count);
    for (std::size_t i = 0; i < node.rows_below.size(); ++i) {
      for (int lane = 0; lane < count / n_lanes; ++lane) {
        lanes(node.rows_below[i])[lane] -= as_lanes(below.row(i))[lane];
      }
    }
  }
  for (std::size_t index = factor.nsuper; index-- > 0;) {
    const Supernode node(factor, index);
    for (std::size_t i = 0; i < node.rows_below.size(); ++i) {
      std::copy_n(block.row(node.rows_below[i]) + offset, count, below.row(i));
    }
    double* x = block.row(node.first) + offset;
    cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, count, node.width,
                node.height - node.width, -1, below.row(0), count, node.values + node.width,
                node.height, 1, x, stride);
    cblas_dtrsm(CblasColMajor, CblasRight, CblasLower, CblasNoTrans, CblasNonUnit, count,
                node.width, 1, node.values, node.height, x, stride);
  }
}

}  // namespace

void sweep_columns(const cholmod_factor& factor, Block& block) {
  const Index n_lines = block.padded_columns() / Block::alignment;
  const Index n_strips = (n_lines + max_strip_lines - 1) / max_strip_lines;
  parallel_for(n_strips, [&](Index strip) {
    const Index begin = n_lines * strip / n_strips;
    const Index end = n_lines * (strip + 1) / n_strips;
    sweep_strip(factor, as_lanes(block.row(0) + begin * Block::alignment),
                block.padded_columns() / n_lanes, end - begin);
  });
}

void sweep_supernodes(const cholmod_factor& factor, Block& block) {
  constexpr Index lines_per_pair = 32;  // of strips; an even number of them suits two cores
  const Index n_lines = block.padded_columns() / Block::alignment;
  const Index n_strips = std::min(n_lines, 2 * ((n_lines + lines_per_pair - 1) / lines_per_pair));
  parallel_for(n_strips, [&](Index strip) {
    const Index begin = n_lines * strip / n_strips * Block::alignment;
    const Index end = n_lines * (strip + 1) / n_strips * Block::alignment;
    sweep_supernode_strip(factor, block, begin, static_cast<int>(end - begin));
  });
}

}  // namespace ohmlens
