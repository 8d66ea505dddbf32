#include <petscksp.h>

#include <format>
#include <mutex>
#include <stdexcept>
#include <vector>

#include "ohmlens/forward/communicator.h"
#include "ohmlens/forward/linear/petsc_solver.h"

namespace ohmlens {
namespace {

constexpr double residual_tolerance = 1e-10;

void check_petsc(PetscErrorCode code) {
  if (code == PETSC_ERR_MEM) {
    throw std::bad_alloc();
  }
  if (code != 0) {
    const char* text = nullptr;
    PetscErrorMessage(code, &text, nullptr);
    throw std::runtime_error(
        std::format("PETSc failed: {}", text != nullptr ? text : "unknown error"));
  }
}

/// PETSc is not for threads, so inversions that run at once take turns.
std::recursive_mutex petsc_mutex;

/// Keeps our settings from any solvers of the host's, and theirs from ours.
constexpr auto option_prefix = "ohmlens_";

void start_petsc(MPI_Comm ranks) {
  if (PetscInitializeCalled == PETSC_FALSE) {
    PETSC_COMM_WORLD = ranks;
    check_petsc(PetscOptionsInsertString(nullptr, "-no_signal_handler -skip_petscrc"));
    check_petsc(PetscInitializeNoArguments());
    check_petsc(PetscOptionsClear(nullptr));  // those of PETSC_OPTIONS could change any solver
    check_petsc(PetscPushErrorHandler(PetscReturnErrorHandler, nullptr));
  }
  // The tuning of BoomerAMG makes it three to four times faster in 3D.
  check_petsc(PetscOptionsPrefixPush(nullptr, option_prefix));
  check_petsc(PetscOptionsInsertString(
      nullptr,
      "-pc_hypre_boomeramg_coarsen_type HMIS -pc_hypre_boomeramg_interp_type ext+i "
      "-pc_hypre_boomeramg_P_max 4 -pc_hypre_boomeramg_strong_threshold 0.5 "
      "-mg_levels_ksp_type richardson -mg_levels_pc_type sor -mg_levels_ksp_max_it 1"));
  check_petsc(PetscOptionsPrefixPop(nullptr));
}

template <class Handle, PetscErrorCode (*destroy)(Handle*)>
struct Owned {
  Owned() = default;
  Owned(const Owned&) = delete;
  Owned& operator=(const Owned&) = delete;
  ~Owned() {
    const std::scoped_lock lock(petsc_mutex);
    destroy(&handle);
  }

  Handle handle = nullptr;
};

class PetscSolver : public LinearSolver {
 public:
  PetscSolver(SolverKind kind, const SparseMatrix& lower, const Vector& values, SolveCounts& counts,
              const Communicator& ranks, int mpi_handle, int max_iterations)
      : LinearSolver(counts),
        ranks_(ranks),
        world_(MPI_Comm_f2c(mpi_handle)),
        is_direct_(kind == SolverKind::mumps),
        first_(lower.rows() * ranks.rank() / ranks.size()),
        size_(lower.rows() * (ranks.rank() + 1) / ranks.size() - first_) {
    start_petsc(world_);
    const Eigen::Map<const SparseMatrix> triangle(lower.rows(), lower.cols(), lower.nonZeros(),
                                                  lower.outerIndexPtr(), lower.innerIndexPtr(),
                                                  values.data());
    // The columns of a symmetric matrix are its rows; transposing sorts their entries.
    const SparseMatrix whole = SparseMatrix(triangle.selfadjointView<Eigen::Lower>()).transpose();
    const SparseMatrix own = whole.middleCols(first_, size_);
    const auto n = static_cast<PetscInt>(size_);
    check_petsc(MatCreate(world_, &matrix_.handle));
    check_petsc(MatSetSizes(matrix_.handle, n, n, PETSC_DETERMINE, PETSC_DETERMINE));
    check_petsc(MatSetType(matrix_.handle, MATAIJ));
    check_petsc(MatSeqAIJSetPreallocationCSR(matrix_.handle, own.outerIndexPtr(),
                                             own.innerIndexPtr(), own.valuePtr()));
    check_petsc(MatMPIAIJSetPreallocationCSR(matrix_.handle, own.outerIndexPtr(),
                                             own.innerIndexPtr(), own.valuePtr()));
    check_petsc(MatSetOption(matrix_.handle, MAT_SPD, PETSC_TRUE));
    set_up(kind, max_iterations);
  }

 private:
  void set_up(SolverKind kind, int max_iterations) {
    check_petsc(KSPCreate(world_, &solver_.handle));
    KSP solver = solver_.handle;
    PC preconditioner = nullptr;
    check_petsc(KSPSetOptionsPrefix(solver, option_prefix));
    check_petsc(KSPSetOperators(solver, matrix_.handle, matrix_.handle));
    check_petsc(KSPGetPC(solver, &preconditioner));
    check_petsc(KSPSetType(solver, is_direct_ ? KSPPREONLY : KSPCG));
    check_petsc(PCSetType(preconditioner, is_direct_               ? PCCHOLESKY
                                          : kind == SolverKind::ml ? PCML
                                                                   : PCHYPRE));
    check_petsc(PCFactorSetMatSolverType(preconditioner, MATSOLVERMUMPS));
    check_petsc(PCSetFromOptions(preconditioner));
    check_petsc(KSPSetTolerances(solver, residual_tolerance, 0, PETSC_DEFAULT, max_iterations));
    check_petsc(KSPSetErrorIfNotConverged(solver, is_direct_ ? PETSC_TRUE : PETSC_FALSE));
    check_petsc(KSPSetUp(solver));
  }

  void solve_together(Matrix& loads, Matrix& solutions) const {
    Owned<Mat, MatDestroy> known;
    Owned<Mat, MatDestroy> unknown;
    for (const auto& [handle, data] :
         {std::pair(&known.handle, loads.data()), std::pair(&unknown.handle, solutions.data())}) {
      check_petsc(MatCreateDense(world_, static_cast<PetscInt>(size_), PETSC_DECIDE,
                                 PETSC_DETERMINE, static_cast<PetscInt>(loads.cols()), data,
                                 handle));
    }
    check_petsc(KSPMatSolve(solver_.handle, known.handle, unknown.handle));
  }

  /// One column at a time, since KSPMatSolve does not report a column that runs out of iterations.
  void iterate(double* load, double* solution) const {
    Owned<Vec, VecDestroy> known;
    Owned<Vec, VecDestroy> unknown;
    for (const auto& [handle, data] :
         {std::pair(&known.handle, load), std::pair(&unknown.handle, solution)}) {
      check_petsc(VecCreateMPIWithArray(world_, 1, static_cast<PetscInt>(size_), PETSC_DETERMINE,
                                        data, handle));
    }
    check_petsc(KSPSolve(solver_.handle, known.handle, unknown.handle));
    KSPConvergedReason reason = KSP_CONVERGED_ITERATING;
    check_petsc(KSPGetConvergedReason(solver_.handle, &reason));
    if (reason < 0) {
      throw std::runtime_error(
          std::format("a linear solve did not converge ({}); try Solver/Kind = direct or mumps",
                      KSPConvergedReasons[reason]));
    }
  }

  void solve_in_place(Block& block) const override {
    const std::scoped_lock lock(petsc_mutex);
    Matrix loads = block.matrix().middleRows(first_, size_);
    Matrix solutions = Matrix::Zero(size_, block.columns());
    if (is_direct_) {
      solve_together(loads, solutions);
    }
    for (Index column = 0; !is_direct_ && column < block.columns(); ++column) {
      iterate(&loads(0, column), &solutions(0, column));
    }
    block.matrix().setZero();
    block.matrix().middleRows(first_, size_) = solutions;
    ranks_.sum(block.values());
  }

  Communicator ranks_;
  MPI_Comm world_;
  bool is_direct_;
  Index first_;
  Index size_;
  Owned<Mat, MatDestroy> matrix_;
  Owned<KSP, KSPDestroy> solver_;
};

std::unique_ptr<LinearSolver> make_solver(SolverKind kind, const SparseMatrix& lower,
                                          const Vector& values, SolveCounts& counts,
                                          const Communicator& ranks, int mpi_handle,
                                          int max_iterations) {
  const std::scoped_lock lock(petsc_mutex);
  return std::make_unique<PetscSolver>(kind, lower, values, counts, ranks, mpi_handle,
                                       max_iterations);
}

}  // namespace

extern "C" const PetscPlugIn ohmlens_plug_in{make_solver};

}  // namespace ohmlens
