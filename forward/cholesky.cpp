#include "ohmlens/forward/cholesky.h"

#include <cholmod.h>

#include <array>
#include <new>
#include <span>
#include <stdexcept>

#include "ohmlens/base/parallel.h"
#include "ohmlens/base/simd.h"

// From OpenMP's run-time library, which CHOLMOD uses.
extern "C" void omp_set_max_active_levels(int levels);

namespace ohmlens {
namespace {

/// A CHOLMOD factor with its own workspace, so that threads share nothing.
struct Factor {
  Factor() {
    cholmod_start(&common);
    common.print = 0;
    common.supernodal_switch = 100;  // operations per entry of L; below it dense blocks lose
    common.final_asis = 0;           // end with plain columns of L D L', which the sweeps read
    common.final_super = 0;
    common.final_ll = 0;
    common.final_resymbol = 1;
    common.grow2 = 0;
  }
  Factor(const Factor&) = delete;
  Factor& operator=(const Factor&) = delete;
  ~Factor() {
    cholmod_free_factor(&factor, &common);
    cholmod_finish(&common);
  }

  void check() const {
    if (common.status == CHOLMOD_OUT_OF_MEMORY || common.status == CHOLMOD_TOO_LARGE) {
      throw std::bad_alloc();
    }
    if (factor == nullptr || common.status != CHOLMOD_OK) {
      throw std::runtime_error("the finite-element matrix could not be factorized");
    }
  }

  cholmod_common common{};
  cholmod_factor* factor = nullptr;
};

/// CHOLMOD only reads through these pointers.
cholmod_sparse view_of(const SparseMatrix& upper, const double* values) {
  cholmod_sparse view{};
  view.nrow = view.ncol = upper.rows();
  view.nzmax = upper.nonZeros();
  view.p = const_cast<int*>(upper.outerIndexPtr());
  view.i = const_cast<int*>(upper.innerIndexPtr());
  view.x = const_cast<double*>(values);
  view.stype = view.sorted = view.packed = 1;
  view.itype = CHOLMOD_INT;
  view.xtype = CHOLMOD_REAL;
  view.dtype = CHOLMOD_DOUBLE;
  return view;
}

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

class CholeskySolver : public LinearSolver {
 public:
  CholeskySolver(cholmod_factor* symbolic, cholmod_sparse matrix, SolveCounts& counts)
      : LinearSolver(counts) {
    omp_set_max_active_levels(0);  // CHOLMOD would start four threads under each of ours
    numeric_.factor = cholmod_copy_factor(symbolic, &numeric_.common);
    numeric_.check();
    cholmod_factorize(&matrix, numeric_.factor, &numeric_.common);
    numeric_.check();
    cholmod_free_work(&numeric_.common);
    const cholmod_factor& factor = *numeric_.factor;
    for (const int first : std::span(static_cast<const int*>(factor.p), factor.n)) {
      if (!(static_cast<const double*>(factor.x)[first] > 0)) {  // L D L' accepts any sign
        throw std::runtime_error("the finite-element matrix is not positive definite");
      }
    }
  }

 private:
  void solve_in_place(Block& block) const override {
    const Index n_lines = block.padded_columns() / Block::alignment;
    const Index n_strips = (n_lines + max_strip_lines - 1) / max_strip_lines;
    parallel_for(n_strips, [&](Index strip) {
      const Index begin = n_lines * strip / n_strips;
      const Index end = n_lines * (strip + 1) / n_strips;
      sweep_strip(*numeric_.factor, as_lanes(block.row(0) + begin * Block::alignment),
                  block.padded_columns() / n_lanes, end - begin);
    });
  }

  Factor numeric_;
};

}  // namespace

std::vector<int> fill_reducing_numbers(const SparseMatrix& upper) {
  Factor trial;  // AMD, and METIS too where AMD's fill is high, as in 3D
  cholmod_sparse pattern = view_of(upper, upper.valuePtr());
  trial.factor = cholmod_analyze(&pattern, &trial.common);
  trial.check();
  std::vector<int> numbers(upper.rows());
  for (int number = 0; number < upper.rows(); ++number) {
    numbers[static_cast<const int*>(trial.factor->Perm)[number]] = number;
  }
  return numbers;
}

struct CholeskyAnalysis::Symbolic : Factor {
  SparseMatrix upper;
};

CholeskyAnalysis::CholeskyAnalysis(const SparseMatrix& upper)
    : symbolic_(std::make_unique<Symbolic>()) {
  symbolic_->upper = upper;
  cholmod_common& common = symbolic_->common;
  common.nmethods = 1;
  common.method[0].ordering = CHOLMOD_NATURAL;
  common.postorder = 0;
  cholmod_sparse pattern = view_of(upper, upper.valuePtr());
  symbolic_->factor = cholmod_analyze(&pattern, &common);
  symbolic_->check();
}

CholeskyAnalysis::~CholeskyAnalysis() = default;

std::unique_ptr<LinearSolver> CholeskyAnalysis::factorize(const Vector& values,
                                                          SolveCounts& counts) const {
  return std::make_unique<CholeskySolver>(symbolic_->factor,
                                          view_of(symbolic_->upper, values.data()), counts);
}

}  // namespace ohmlens
