#include "ohmlens/forward/linear/column_sweeps.h"

#include <algorithm>

#include "ohmlens/base/parallel.h"
#include "ohmlens/base/simd.h"

namespace ohmlens {
namespace {

constexpr Index least_shared_values = 200'000;
constexpr int n_column_branches = 2;

/// Four columns at a time share each pass over x.
void column_down(const Panel& panel, const double* __restrict values, double* __restrict x) {
  const Index height = panel.height;
  int j = 0;
  for (; j + 4 <= panel.width; j += 4) {
    const double* column = values + j * height;
    for (int k = 0; k < 4; ++k) {
      x[j + k] /= column[k * height + j + k];
      for (int i = k + 1; i < 4; ++i) {
        x[j + i] -= x[j + k] * column[k * height + j + i];
      }
    }
    const auto [p, q, r, s] = std::array{x[j], x[j + 1], x[j + 2], x[j + 3]};
    for (Index i = j + 4; i < height; ++i) {
      x[i] -= p * column[i] + q * column[height + i] + r * column[2 * height + i] +
              s * column[3 * height + i];
    }
  }
  for (; j < panel.width; ++j) {
    const double* column = values + j * height;
    const double solved = x[j] /= column[j];
    for (Index i = j + 1; i < height; ++i) {
      x[i] -= solved * column[i];
    }
  }
}

void column_up(const Panel& panel, const double* __restrict values, double* __restrict x) {
  const Index height = panel.height;
  int end = panel.width;
  for (; end >= 4; end -= 4) {
    const int j = end - 4;
    const double* column = values + j * height;
    double p = 0;
    double q = 0;
    double r = 0;
    double s = 0;
#pragma omp simd reduction(+ : p, q, r, s)
    for (Index i = end; i < height; ++i) {
      p += x[i] * column[i];
      q += x[i] * column[height + i];
      r += x[i] * column[2 * height + i];
      s += x[i] * column[3 * height + i];
    }
    std::array sums{p, q, r, s};
    for (int k = 3; k >= 0; --k) {
      for (int i = k + 1; i < 4; ++i) {
        sums[k] += x[j + i] * column[k * height + j + i];
      }
      x[j + k] = (x[j + k] - sums[k]) / column[k * height + j + k];
    }
  }
  for (int j = end - 1; j >= 0; --j) {
    const double* column = values + j * height;
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (Index i = j + 1; i < height; ++i) {
      sum += column[i] * x[i];
    }
    x[j] = (x[j] - sum) / column[j];
  }
}

/// Each panel works on a dense copy of its rows.
OHMLENS_SIMD_KERNEL void sweep_column(const Panels& panels, std::span<const int> part,
                                      const double* factor, Sweep way, double* x, int height) {
  Vector own(height);
  for (std::size_t step = 0; step < part.size(); ++step) {
    const Panel& panel = panels.all()[part[way == Sweep::down ? step : part.size() - 1 - step]];
    const int* rows = panels.rows_of(panel).data();
    for (int i = 0; i < panel.height; ++i) {
      own[i] = x[rows[i]];
    }
    way == Sweep::down ? column_down(panel, factor + panel.values, own.data())
                       : column_up(panel, factor + panel.values, own.data());
    for (int i = 0; i < (way == Sweep::down ? panel.height : panel.width); ++i) {
      x[rows[i]] = own[i];
    }
  }
}

}  // namespace

ColumnSweeps::ColumnSweeps(const Panels& panels) : panels_(panels) {
  const std::vector<Panel>& all = panels.all();
  const auto count = static_cast<int>(all.size());
  std::vector<Index> sizes(count);  // of each panel with all below it
  for (int i = 0; i < count; ++i) {
    sizes[i] += Index{all[i].width} * all[i].height;
    height_ = std::max(height_, all[i].height);
    if (all[i].parent >= 0) {
      sizes[all[i].parent] += sizes[i];
    }
  }
  const bool is_shared = panels.n_values() > least_shared_values;
  std::vector<Index> loads(is_shared ? n_column_branches : 0);
  std::vector<int> branch_of(count, -1);
  for (int i = count - 1; is_shared && i >= 0; --i) {
    if (all[i].parent >= 0 && branch_of[all[i].parent] >= 0) {
      branch_of[i] = branch_of[all[i].parent];
    } else if (const auto least = std::ranges::min_element(loads);
               *least + sizes[i] < panels.n_values() / n_column_branches) {
      *least += sizes[i];
      branch_of[i] = static_cast<int>(least - loads.begin());
    }
  }
  branches_.resize(loads.size());
  for (int i = 0; i < count; ++i) {
    (branch_of[i] < 0 ? trunk_ : branches_[branch_of[i]]).push_back(i);
  }
}

void ColumnSweeps::run(const Vector& factor, Sweep way, Vector& column) const {
  const auto sweep_part = [&](std::span<const int> part, Vector& x) {
    sweep_column(panels_, part, factor.data(), way, x.data(), height_);
  };
  if (way == Sweep::up) {
    sweep_part(trunk_, column);
    parallel_for(std::ssize(branches_), [&](Index i) { sweep_part(branches_[i], column); });
    return;
  }
  // All branches add to the trunk's rows, so each takes its own rows away to a column of zeros.
  std::vector<Vector> parts(branches_.size());
  parallel_for(std::ssize(parts), [&](Index i) {
    parts[i].setZero(column.size());
    for (const int number : branches_[i]) {
      const Panel& panel = panels_.all()[number];
      std::swap_ranges(&column[panel.first], &column[panel.first] + panel.width,
                       &parts[i][panel.first]);
    }
    sweep_part(branches_[i], parts[i]);
  });
  for (const Vector& part : parts) {
    column += part;
  }
  sweep_part(trunk_, column);
}

}  // namespace ohmlens
