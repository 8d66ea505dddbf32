#include "ohmlens/forward/linear/elimination.h"

#include <cblas.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "ohmlens/base/memory.h"
#include "ohmlens/base/parallel.h"
#include "ohmlens/base/simd.h"

namespace ohmlens {
namespace {

constexpr double least_shared_work = 2e7;  // multiply-adds
constexpr double n_branches = 24;
constexpr int panel_rows_per_task = 256;
constexpr Index least_blas_work = 3000;
constexpr int least_blas_width = 24;

/// Lower trapezoids are stored by columns that lie `stride` apart.
struct Columns {
  double* values;
  Index stride;

  double* operator[](Index column) const { return values + column * stride; }
};

/// out = A b', for `count` rows of A and one row b of the same columns.
void times_row(Columns a, const double* b, int width, int count, double* __restrict out) {
  int k = width % 4;
  std::fill_n(out, count, 0.0);
  for (int j = 0; j < k; ++j) {
    const double factor = b[j * a.stride];
    for (int i = 0; i < count; ++i) {
      out[i] += factor * a[j][i];
    }
  }
  for (; k < width; k += 4) {
    const auto [p, q, r, s] = std::array{b[k * a.stride], b[(k + 1) * a.stride],
                                         b[(k + 2) * a.stride], b[(k + 3) * a.stride]};
    for (int i = 0; i < count; ++i) {
      out[i] += p * a[k][i] + q * a[k + 1][i] + r * a[k + 2][i] + s * a[k + 3][i];
    }
  }
}

/// What a thread needs while it works on some rows of a panel.
struct Scratch {
  std::vector<int> place_of_row;  // in the panel
  std::vector<int> places;
  std::vector<double> products;

  static Scratch& own() {
    thread_local Scratch scratch;
    return scratch;
  }
};

/// Subtracts from `target` the product of the source's rows from `begin` to `end` with those of
/// the update.
OHMLENS_SIMD_KERNEL void subtract_update(const Panel& source, Columns from,
                                         std::span<const int> rows,
                                         const Elimination::Update& update, int begin, int end,
                                         int first_column, Columns target, Scratch& scratch) {
  const int count = end - begin;
  const int n_columns = update.end - update.begin;
  const bool is_large = Index{count} * n_columns * source.width >= least_blas_work;
  int* places = scratch.places.data();
  double* products = scratch.products.data();
  for (int i = 0; i < count; ++i) {
    places[i] = scratch.place_of_row[rows[begin + i]];
  }
  if (is_large) {
    cblas_dgemm(CblasColMajor, CblasNoTrans, CblasTrans, count, n_columns, source.width, 1,
                from[0] + begin, source.height, from[0] + update.begin, source.height, 0, products,
                count);
  }
  for (int j = 0; j < n_columns; ++j) {
    const int top = std::clamp(update.begin + j - begin, 0, count);  // on the diagonal
    double* product = products + Index{j} * count;
    if (!is_large) {
      times_row({from[0] + begin + top, from.stride}, from[0] + update.begin + j, source.width,
                count - top, product + top);
    }
    double* column = target[rows[update.begin + j] - first_column];
    for (int i = top; i < count; ++i) {
      column[places[i]] -= product[i];
    }
  }
}

/// Column by column, for the first `height` rows. False at a pivot that is not positive.
OHMLENS_SIMD_KERNEL bool factor_columns(Columns panel, int width, int height, double* products) {
  for (int j = 0; j < width; ++j) {
    double* column = panel[j] + j;
    times_row({panel[0] + j, panel.stride}, panel[0] + j, j, height - j, products);
    const double pivot = column[0] - products[0];
    if (!(pivot > 0)) {
      return false;
    }
    const double scale = 1 / std::sqrt(pivot);
    for (int i = 0; i < height - j; ++i) {
      column[i] = scale * (column[i] - products[i]);
    }
  }
  return true;
}

template <class T>
void grow_to(std::vector<T>& list, Index size) {
  if (std::ssize(list) < size) {
    list.resize(size);
  }
}

/// One factor while it is computed.
struct Factorization {
  const Panels& panels;
  const SparseMatrix* lower;
  const Vector& values;
  double* factor;

  Columns columns_of(const Panel& panel) const { return {factor + panel.values, panel.height}; }

  /// Some rows of a panel: the matrix's entries, less the products of earlier panels.
  void gather(const Panel& panel, std::span<const Elimination::Update> updates, int begin,
              int end) const {
    Scratch& scratch = Scratch::own();
    grow_to(scratch.place_of_row, panels.n_columns());
    grow_to(scratch.places, end - begin);
    grow_to(scratch.products, Index{end - begin} * panel.width);
    const std::span<const int> rows = panels.rows_of(panel);
    for (int i = begin; i < end; ++i) {
      scratch.place_of_row[rows[i]] = i;
    }
    const Columns target = columns_of(panel);
    for (int j = 0; lower != nullptr && j < panel.width; ++j) {
      std::fill(target[j] + begin, target[j] + end, 0.0);
      const int* first = lower->outerIndexPtr() + panel.first + j;
      for (int entry = first[0]; entry < first[1]; ++entry) {
        if (const int row = lower->innerIndexPtr()[entry];
            row >= rows[begin] && row <= rows[end - 1]) {
          target[j][scratch.place_of_row[row]] = values[entry];
        }
      }
    }
    for (const Elimination::Update& update : updates) {
      const Panel& source = panels.all()[update.source];
      const std::span<const int> own = panels.rows_of(source);
      const auto place_of = [&](int i) {
        return i == 0 ? update.begin
               : i == panel.height
                   ? source.height
                   : static_cast<int>(std::ranges::lower_bound(own, rows[i]) - own.begin());
      };
      if (const int from = place_of(begin), to = place_of(end); from < to) {
        subtract_update(source, columns_of(source), own, update, from, to, panel.first, target,
                        scratch);
      }
    }
  }

  void complete(const Panel& panel, std::span<const Elimination::Update> updates,
                bool is_shared) const {
    const auto for_rows = [&](int first, const auto& task) {
      const int count = panel.height - first;
      if (!is_shared) {
        task(first, panel.height);
        return;
      }
      const int n_tasks = std::min(count, 2 * (1 + count / (2 * panel_rows_per_task)));
      parallel_for(n_tasks, [&](Index i) {
        task(first + count * i / n_tasks, first + count * (i + 1) / n_tasks);
      });
    };
    for_rows(0, [&](int begin, int end) { gather(panel, updates, begin, end); });
    if (&panel >= panels.remaining().data()) {
      return;
    }
    const Columns columns = columns_of(panel);
    const int solved = panel.width < least_blas_width ? panel.height : panel.width;
    std::vector<double>& products = Scratch::own().products;
    grow_to(products, solved);
    if (!factor_columns(columns, panel.width, solved, products.data())) {
      throw std::runtime_error("the finite-element matrix is not positive definite");
    }
    if (solved < panel.height) {
      for_rows(solved, [&](int begin, int end) {
        cblas_dtrsm(CblasColMajor, CblasRight, CblasLower, CblasTrans, CblasNonUnit, end - begin,
                    panel.width, 1, columns[0], panel.height, columns[0] + begin, panel.height);
      });
    }
  }
};

}  // namespace

Elimination::Elimination(const Panels& panels) : panels_(panels), updates_(panels.all().size()) {
  const std::vector<Panel>& all = panels.all();
  const auto count = static_cast<int>(all.size());
  std::vector<double> work(count);  // of each panel with all below it in the tree
  double total = 0;
  for (int i = 0; i < count; ++i) {
    const std::span<const int> rows = panels.rows_of(all[i]);
    const int first = i < std::ssize(panels.eliminated()) ? all[i].width : all[i].height;
    for (int begin = first, end = begin; begin < all[i].height; begin = end) {
      const int target = panels.panel_of(rows[begin]);
      while (end < all[i].height && panels.panel_of(rows[end]) == target) {
        ++end;
      }
      updates_[target].push_back({i, begin, end});
      work[target] += (all[i].width + 8.0) * (end - begin) * (all[i].height - begin);
    }
    (all[i].parent < 0 ? total : work[all[i].parent]) += work[i];
  }
  // Small subtrees form the first stage. Each other panel follows the last of its children.
  const auto is_near_root = [&](int i) {
    return i >= 0 && work[i] > std::max(least_shared_work, total / n_branches);
  };
  std::vector<int> branch_of(count);
  stages_.resize(1);
  for (int i = count - 1; i >= 0; --i) {
    if (!is_near_root(i)) {
      const bool starts_branch = all[i].parent < 0 || is_near_root(all[i].parent);
      branch_of[i] = starts_branch ? static_cast<int>(stages_[0].size()) : branch_of[all[i].parent];
      stages_[0].resize(stages_[0].size() + (starts_branch ? 1 : 0));
    }
  }
  std::vector<std::size_t> stage_of(count, 1);
  for (int i = 0; i < count; ++i) {
    if (!is_near_root(i)) {
      stages_[0][branch_of[i]].push_back(i);
      continue;
    }
    stages_.resize(std::max(stages_.size(), stage_of[i] + 1));
    stages_[stage_of[i]].push_back({i});
    if (all[i].parent >= 0) {
      stage_of[all[i].parent] = std::max(stage_of[all[i].parent], stage_of[i] + 1);
    }
  }
}

Vector Elimination::factor(const SparseMatrix& lower, const Vector& values) const {
  Vector factor(panels_.n_values());
  prefer_huge_pages(factor);
  run(&lower, values, factor);
  return factor;
}

Vector Elimination::factor(Vector in_panels) const {
  run(nullptr, {}, in_panels);
  return in_panels;
}

void Elimination::run(const SparseMatrix* lower, const Vector& values, Vector& factor) const {
  const Factorization factorization{panels_, lower, values, factor.data()};
  for (std::size_t stage = 0; stage < stages_.size(); ++stage) {
    parallel_for(std::ssize(stages_[stage]), [&](Index branch) {
      for (const int i : stages_[stage][branch]) {
        factorization.complete(panels_.all()[i], updates_[i], stage > 0);
      }
    });
  }
}

}  // namespace ohmlens
