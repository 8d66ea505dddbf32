#include "ohmlens/forward/linear/sweeps.h"

#include <cblas.h>

#include <algorithm>
#include <array>

#include "ohmlens/base/parallel.h"
#include "ohmlens/base/simd.h"

namespace ohmlens {
namespace {

constexpr int least_dense_width = 32;     // of a panel that is swept by BLAS
constexpr int max_groups = 12;            // of lanes at a time: 12 of the 16 AVX2 registers
constexpr Index max_lines_per_strip = 6;  // as many as fit the registers

/// One panel against some columns of the block. To BLAS, rows of the block are columns, so it
/// solves X L' = B and then X L = B.
struct PanelSweep {
  const Panel& panel;
  const int* rows;
  const double* values;
  double* strip;
  int stride;
  int count;  // of columns

  double* row(int i) const { return strip + Index{rows[i]} * stride; }
  const double* column(int j) const { return values + Index{j} * panel.height; }

  /// Point sources leave zeros everywhere but on their ancestors in the elimination tree.
  bool is_zero(int offset, int n_groups) const {
    auto nonzero = Lanes{} != Lanes{};
    for (int j = 0; j < panel.width; ++j) {
      for (int group = 0; group < n_groups; ++group) {
        nonzero |= as_lanes(row(j) + offset)[group] != Lanes{};
      }
    }
    return (nonzero[0] | nonzero[1] | nonzero[2] | nonzero[3]) == 0;
  }

  template <int n_groups>
  void down(int offset) const {
    if (is_zero(offset, n_groups)) {
      return;
    }
    std::array<Lanes, n_groups> x;
    for (int j = 0, height = panel.height; j < panel.width; ++j) {
      const double* entries = column(j);
      const double inverse_pivot = 1 / entries[j];
      for (int group = 0; group < n_groups; ++group) {
        x[group] = as_lanes(row(j) + offset)[group] *= inverse_pivot;
      }
      for (int i = j + 1; i < height; ++i) {
        Lanes* below = as_lanes(row(i) + offset);
        const double entry = entries[i];
        for (int group = 0; group < n_groups; ++group) {
          below[group] -= entry * x[group];
        }
      }
    }
  }

  template <int n_groups>
  void up(int offset) const {
    std::array<Lanes, n_groups> x;
    for (int j = panel.width - 1; j >= 0; --j) {
      const double* entries = column(j);
      const double inverse_pivot = 1 / entries[j];
      for (int group = 0; group < n_groups; ++group) {
        x[group] = as_lanes(row(j) + offset)[group];
      }
      for (int i = panel.height - 1; i > j; --i) {
        const Lanes* below = as_lanes(row(i) + offset);
        for (int group = 0; group < n_groups; ++group) {
          x[group] -= entries[i] * below[group];
        }
      }
      for (int group = 0; group < n_groups; ++group) {
        as_lanes(row(j) + offset)[group] = inverse_pivot * x[group];
      }
    }
  }

  /// Covers the columns from `offset` with the widest kernels that fit.
  template <bool is_down, int n_groups = max_groups>
  void by_lanes(int offset = 0) const {
    constexpr int width = n_groups * n_lanes;
    for (; count - offset >= width; offset += width) {
      is_down ? down<n_groups>(offset) : up<n_groups>(offset);
    }
    if constexpr (n_groups > 2) {
      by_lanes<is_down, n_groups - 2>(offset);
    }
  }

  void dense_down(Block& below) const {
    if (is_zero(0, count / n_lanes)) {
      return;
    }
    cblas_dtrsm(CblasColMajor, CblasRight, CblasLower, CblasTrans, CblasNonUnit, count, panel.width,
                1, values, panel.height, row(0), stride);
    cblas_dgemm(CblasColMajor, CblasNoTrans, CblasTrans, count, panel.height - panel.width,
                panel.width, 1, row(0), stride, values + panel.width, panel.height, 0, below.row(0),
                count);
    for (int i = panel.width; i < panel.height; ++i) {
      for (int group = 0; group < count / n_lanes; ++group) {
        as_lanes(row(i))[group] -= as_lanes(below.row(i - panel.width))[group];
      }
    }
  }

  void dense_up(Block& below) const {
    for (int i = panel.width; i < panel.height; ++i) {
      std::copy_n(row(i), count, below.row(i - panel.width));
    }
    cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, count, panel.width,
                panel.height - panel.width, -1, below.row(0), count, values + panel.width,
                panel.height, 1, row(0), stride);
    cblas_dtrsm(CblasColMajor, CblasRight, CblasLower, CblasNoTrans, CblasNonUnit, count,
                panel.width, 1, values, panel.height, row(0), stride);
  }
};

OHMLENS_SIMD_KERNEL void sweep_strip(const Panels& panels, const double* factor, Sweep way,
                                     double* strip, int stride, int count) {
  const std::span<const Panel> all = panels.eliminated();
  Block below(std::ranges::max(panels.all(), {}, &Panel::height).height, count);
  const auto of = [&](const Panel& panel) {
    return PanelSweep{panel, panels.rows_of(panel).data(), factor + panel.values, strip, stride,
                      count};
  };
  for (std::size_t i = 0; way == Sweep::down && i < all.size(); ++i) {
    all[i].width < least_dense_width ? of(all[i]).by_lanes<true>() : of(all[i]).dense_down(below);
  }
  for (std::size_t i = all.size(); way == Sweep::up && i-- > 0;) {
    all[i].width < least_dense_width ? of(all[i]).by_lanes<false>() : of(all[i]).dense_up(below);
  }
}

}  // namespace

void sweep(const Panels& panels, const Vector& factor, Block& block,
           std::initializer_list<Sweep> ways) {
  const Index n_lines = block.padded_columns() / Block::alignment;
  // An even number suits two cores.
  const Index n_pairs = (n_lines + 2 * max_lines_per_strip - 1) / (2 * max_lines_per_strip);
  const Index n_strips = std::min(n_lines, 2 * n_pairs);
  parallel_for(n_strips, [&](Index strip) {
    const Index begin = n_lines * strip / n_strips * Block::alignment;
    const Index end = n_lines * (strip + 1) / n_strips * Block::alignment;
    for (const Sweep way : ways) {
      sweep_strip(panels, factor.data(), way, block.row(0) + begin,
                  static_cast<int>(block.padded_columns()), static_cast<int>(end - begin));
    }
  });
}

void sweep(const Panels& panels, const Vector& factor, Sweep way, Block& block) {
  const auto count = static_cast<int>(block.padded_columns());
  sweep_strip(panels, factor.data(), way, block.row(0), count, count);
}

}  // namespace ohmlens
