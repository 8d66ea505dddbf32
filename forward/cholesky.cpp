#include "ohmlens/forward/cholesky.h"

#include <cholmod.h>

#include <new>
#include <span>
#include <stdexcept>

#include "ohmlens/base/parallel.h"
#include "ohmlens/forward/sweeps.h"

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

class CholeskySolver : public LinearSolver {
 public:
  CholeskySolver(cholmod_factor* symbolic, cholmod_sparse matrix, bool keeps_supernodes,
                 SolveCounts& counts)
      : LinearSolver(counts) {
    omp_set_max_active_levels(0);  // CHOLMOD would start four threads under each of ours
    numeric_.common.final_asis = static_cast<int>(keeps_supernodes);
    numeric_.factor = cholmod_copy_factor(symbolic, &numeric_.common);
    numeric_.check();
    // On one thread: OpenBLAS's own wait by yielding, and crawl as soon as the machine is busy.
    cholmod_factorize(&matrix, numeric_.factor, &numeric_.common);
    numeric_.check();
    cholmod_free_work(&numeric_.common);
    const cholmod_factor& factor = *numeric_.factor;
    for (std::size_t j = 0; factor.is_super == 0 && j < factor.n; ++j) {  // L D L' accepts any sign
      if (!(static_cast<const double*>(factor.x)[static_cast<const int*>(factor.p)[j]] > 0)) {
        throw std::runtime_error("the finite-element matrix is not positive definite");
      }
    }
  }

 private:
  void solve_in_place(Block& block) const override {
    (numeric_.factor->is_super != 0 ? sweep_supernodes : sweep_columns)(*numeric_.factor, block);
  }

  Factor numeric_;
};

}  // namespace

std::vector<int> fill_reducing_numbers(const SparseMatrix& upper) {
  Factor trial;  // AMD, and METIS too where AMD's fill is high, as in 3D
  cholmod_sparse pattern = view_of(upper, upper.valuePtr());
  trial.common.supernodal = CHOLMOD_SIMPLICIAL;  // the order is all that is wanted
  trial.factor = cholmod_analyze(&pattern, &trial.common);
  trial.check();
  std::vector<int> numbers(upper.rows());
  for (int number = 0; number < upper.rows(); ++number) {
    numbers[static_cast<const int*>(trial.factor->Perm)[number]] = number;
  }
  return numbers;
}

struct CholeskyAnalysis::Symbolic : Factor {};

CholeskyAnalysis::CholeskyAnalysis(const SparseMatrix& upper)
    : upper_(upper), symbolic_(std::make_unique<Symbolic>()) {
  cholmod_common& common = symbolic_->common;
  common.nmethods = 1;
  common.method[0].ordering = CHOLMOD_NATURAL;
  common.postorder = 0;
  cholmod_sparse pattern = view_of(upper, upper.valuePtr());
  symbolic_->factor = cholmod_analyze(&pattern, &common);
  if (common.status != CHOLMOD_TOO_LARGE) {
    symbolic_->check();
  }
  cholmod_free_work(&common);
}

CholeskyAnalysis::~CholeskyAnalysis() = default;

bool CholeskyAnalysis::keeps_supernodes() const {
  return symbolic_->common.fl > 400 * symbolic_->common.lnz;  // operations per entry of L
}

double CholeskyAnalysis::factor_entries() const { return symbolic_->common.lnz; }

double CholeskyAnalysis::factor_bytes() const {
  const cholmod_factor* factor = symbolic_->factor;
  return factor == nullptr    ? infinity  // beyond CHOLMOD's 32-bit indices
         : keeps_supernodes() ? 8.0 * (factor->xsize + factor->maxcsize) + 4.0 * factor->ssize +
                                    24.0 * upper_.nonZeros()
                              : 14 * factor_entries();
}

std::unique_ptr<LinearSolver> CholeskyAnalysis::factorize(const Vector& values,
                                                          SolveCounts& counts) const {
  return std::make_unique<CholeskySolver>(symbolic_->factor, view_of(upper_, values.data()),
                                          keeps_supernodes(), counts);
}

}  // namespace ohmlens
