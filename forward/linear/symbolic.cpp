#include "ohmlens/forward/linear/symbolic.h"

#include <cholmod.h>

#include <algorithm>
#include <new>
#include <span>

namespace ohmlens {
namespace {

/// With fewer corners, nested dissection takes longer than it saves.
constexpr int least_corners_to_dissect = 3000;

/// A symbolic factor with its own workspace.
class Analysis {
 public:
  Analysis() {
    cholmod_start(&common);
    common.print = 0;
    common.supernodal = CHOLMOD_SIMPLICIAL;
  }
  Analysis(const Analysis&) = delete;
  Analysis& operator=(const Analysis&) = delete;
  ~Analysis() {
    cholmod_free_factor(&factor, &common);
    cholmod_finish(&common);
  }

  /// The sparsest result is kept.
  void try_orders(std::initializer_list<int> orders) {
    for (const int order : orders) {
      common.method[common.nmethods++].ordering = order;
    }
  }

  /// Of the matrix with this lower triangle, or else of `pattern` times its transpose.
  void run(const SparseMatrix& pattern, bool is_triangle, int* order = nullptr) {
    cholmod_sparse view{};  // CHOLMOD only reads through its pointers
    view.nrow = pattern.rows();
    view.ncol = pattern.cols();
    view.nzmax = pattern.nonZeros();
    view.p = const_cast<int*>(pattern.outerIndexPtr());
    view.i = const_cast<int*>(pattern.innerIndexPtr());
    view.stype = is_triangle ? -1 : 0;
    view.sorted = view.packed = 1;
    view.itype = CHOLMOD_INT;
    view.xtype = CHOLMOD_PATTERN;
    view.dtype = CHOLMOD_DOUBLE;
    const std::scoped_lock lock(metis_mutex());
    factor = cholmod_analyze_p(&view, order, nullptr, 0, &common);
    if (factor == nullptr &&
        (common.status != CHOLMOD_TOO_LARGE || common.supernodal == CHOLMOD_SIMPLICIAL)) {
      throw std::bad_alloc();
    }
  }

  std::vector<int> numbers() const {
    std::vector<int> numbers(factor->n);
    for (int number = 0; number < std::ssize(numbers); ++number) {
      numbers[static_cast<const int*>(factor->Perm)[number]] = number;
    }
    return numbers;
  }

  cholmod_common common{};
  cholmod_factor* factor = nullptr;
};

/// Unknowns x cells.
SparseMatrix incidence_of(const Eigen::MatrixXi& cells, int n_unknowns) {
  SparseMatrix incidence(n_unknowns, cells.cols());
  incidence.resizeNonZeros(cells.size());
  int* rows = incidence.innerIndexPtr();
  std::copy_n(cells.data(), cells.size(), rows);
  for (Index cell = 0; cell < cells.cols(); ++cell) {
    incidence.outerIndexPtr()[cell + 1] = static_cast<int>((cell + 1) * cells.rows());
    std::sort(rows + cell * cells.rows(), rows + (cell + 1) * cells.rows());
  }
  return incidence;
}

/// The corners of each cell, numbered in their own order of elimination.
Eigen::MatrixXi ranks_of_corners(Eigen::MatrixXi corners, int n_unknowns) {
  std::vector<int> compact(n_unknowns, -1);
  int count = 0;
  for (int& corner : corners.reshaped()) {
    corner = compact[corner] = compact[corner] < 0 ? count++ : compact[corner];
  }
  Analysis analysis;
  analysis.try_orders({CHOLMOD_AMD});
  if (count >= least_corners_to_dissect) {
    analysis.try_orders({CHOLMOD_METIS});
  }
  analysis.run(incidence_of(corners, count), false);
  const std::vector<int> ranks = analysis.numbers();
  return corners.unaryExpr([&](int corner) { return ranks[corner]; });
}

FactorPattern supernodes_of(const SparseMatrix& pattern, bool is_triangle, int n_remaining) {
  Analysis analysis;
  cholmod_common& common = analysis.common;
  analysis.try_orders({CHOLMOD_NATURAL});
  common.postorder = 0;
  common.supernodal = CHOLMOD_SUPERNODAL;
  // Every solve pays for the zeros that merging supernodes brings in, so few are allowed.
  common.nrelax[0] = 0;
  common.zrelax[0] = 0.15;
  analysis.run(pattern, is_triangle);
  const cholmod_factor* factor = analysis.factor;
  if (factor == nullptr) {
    return {common.lnz};
  }
  const auto list = [](const void* values, std::size_t size) {
    return std::span(static_cast<const int*>(values), size);
  };
  return {common.lnz,
          Panels(list(factor->super, factor->nsuper + 1), list(factor->pi, factor->nsuper + 1),
                 list(factor->s, factor->ssize), n_remaining)};
}

}  // namespace

std::mutex& metis_mutex() {
  static std::mutex mutex;
  return mutex;
}

std::vector<int> fill_reducing_numbers(const SparseMatrix& lower) {
  Analysis analysis;  // AMD, and METIS too where AMD's fill is high, as in 3D
  analysis.run(lower, true);
  return analysis.numbers();
}

std::vector<int> fill_reducing_numbers(const Eigen::MatrixXi& cells, int n_corners,
                                       int n_unknowns) {
  const Eigen::MatrixXi ranks = ranks_of_corners(cells.topRows(n_corners), n_unknowns);
  // The corners that all cells at an unknown share; those that some cell lacks become `none`.
  const int none = n_unknowns;
  Eigen::MatrixXi shared = Eigen::MatrixXi::Constant(n_corners, n_unknowns, -1);
  std::vector<int> keys(n_unknowns, -1);
  for (Index cell = 0; cell < cells.cols(); ++cell) {
    for (Index i = 0; i < n_corners; ++i) {
      keys[cells(i, cell)] = 2 * ranks(i, cell) + 1;
    }
    for (Index i = n_corners; i < cells.rows(); ++i) {
      auto own = shared.col(cells(i, cell));
      if (own[0] < 0) {
        own = ranks.col(cell);
      }
      for (int& rank : own) {
        rank = (ranks.col(cell).array() == rank).any() ? rank : none;
      }
    }
  }
  for (int unknown = 0; unknown < n_unknowns; ++unknown) {
    keys[unknown] = keys[unknown] < 0 ? 2 * shared.col(unknown).minCoeff() : keys[unknown];
  }
  std::vector<int> order = first_numbers(n_unknowns);
  std::ranges::stable_sort(order, {}, [&](int unknown) { return keys[unknown]; });
  Analysis analysis;  // adds a postorder, which gathers columns into supernodes
  analysis.try_orders({CHOLMOD_GIVEN});
  analysis.run(incidence_of(cells, n_unknowns), false, order.data());
  return analysis.numbers();
}

FactorPattern factor_pattern(const SparseMatrix& lower, int n_remaining) {
  return supernodes_of(lower, true, n_remaining);
}

Panels panels_of_cliques(const SparseMatrix& cliques) {
  FactorPattern pattern = supernodes_of(cliques, false, 0);
  if (!pattern.panels) {
    throw std::bad_alloc();
  }
  return std::move(*pattern.panels);
}

}  // namespace ohmlens
