#include <petscksp.h>

#include <format>
#include <mutex>
#include <stdexcept>
#include <vector>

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

/// Each rank holds the rows of its inner unknowns, and the last one those of the interface too.
class PetscSolver : public LinearSolver {
 public:
  PetscSolver(SolverKind kind, const SparseMatrix& lower, const Vector& values, SolveCounts& counts,
              const Interface& interface, int mpi_handle, int max_iterations)
      : LinearSolver(counts),
        interface_(interface),
        world_(MPI_Comm_f2c(mpi_handle)),
        is_direct_(kind == SolverKind::mumps),
        n_shared_(interface.ranks.rank() + 1 == interface.ranks.size() ? interface.size() : 0),
        size_(interface.n_inner + n_shared_) {
    start_petsc(world_);
    const Eigen::Map<const SparseMatrix> triangle(lower.rows(), lower.cols(), lower.nonZeros(),
                                                  lower.outerIndexPtr(), lower.innerIndexPtr(),
                                                  values.data());
    // The columns of a symmetric matrix are its rows; transposing sorts their entries.
    assemble(SparseMatrix(triangle.selfadjointView<Eigen::Lower>()).transpose());
    set_up(kind, max_iterations);
  }

 private:
  void assemble(SparseMatrix rows) {
    // Bounds on a row's entries in the columns of its own rank, and in all others.
    Block lengths(rows.cols(), 2);
    for (int row = 0; row < rows.cols(); ++row) {
      for (SparseMatrix::InnerIterator entry(rows, row); entry; ++entry) {
        const bool is_at_home =
            n_shared_ > 0 || (row < interface_.n_inner) == (entry.index() < interface_.n_inner);
        ++lengths.row(row)[is_at_home ? 0 : 1];
      }
    }
    Eigen::MatrixXi room = own_rows_of(lengths).cast<int>();
    room.col(0) = room.col(0).cwiseMin(size_);
    room.col(1) = room.col(1).cwiseMin(interface_.n_inner_in_all + interface_.size() - size_);
    check_petsc(MatCreate(world_, &matrix_.handle));
    check_petsc(MatSetSizes(matrix_.handle, size_, size_, PETSC_DETERMINE, PETSC_DETERMINE));
    check_petsc(MatSetType(matrix_.handle, MATAIJ));
    check_petsc(MatXAIJSetPreallocation(matrix_.handle, 1, room.col(0).data(), room.col(1).data(),
                                        nullptr, nullptr));
    for (int& column : std::span(rows.innerIndexPtr(), rows.nonZeros())) {
      column = interface_.number_of(column);
    }
    for (int row = 0; row < rows.cols(); ++row) {
      const int number = interface_.number_of(row);
      const int first = rows.outerIndexPtr()[row];
      check_petsc(MatSetValues(matrix_.handle, 1, &number, rows.outerIndexPtr()[row + 1] - first,
                               rows.innerIndexPtr() + first, rows.valuePtr() + first, ADD_VALUES));
    }
    check_petsc(MatAssemblyBegin(matrix_.handle, MAT_FINAL_ASSEMBLY));
    check_petsc(MatAssemblyEnd(matrix_.handle, MAT_FINAL_ASSEMBLY));
    check_petsc(MatSetOption(matrix_.handle, MAT_SPD, PETSC_TRUE));
  }

  /// Of the sum of all ranks' loads.
  Matrix own_rows_of(const Block& loads) const {
    Matrix rows(size_, loads.columns());
    rows.topRows(interface_.n_inner) = loads.matrix().topRows(interface_.n_inner);
    rows.bottomRows(n_shared_) = interface_.summed(loads).matrix().topRows(n_shared_);
    return rows;
  }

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
      check_petsc(MatCreateDense(world_, size_, PETSC_DECIDE, PETSC_DETERMINE,
                                 static_cast<PetscInt>(loads.cols()), data, handle));
    }
    check_petsc(KSPMatSolve(solver_.handle, known.handle, unknown.handle));
  }

  /// One column at a time, since KSPMatSolve does not report a column that runs out of iterations.
  void iterate(double* load, double* solution) const {
    Owned<Vec, VecDestroy> known;
    Owned<Vec, VecDestroy> unknown;
    for (const auto& [handle, data] :
         {std::pair(&known.handle, load), std::pair(&unknown.handle, solution)}) {
      check_petsc(VecCreateMPIWithArray(world_, 1, size_, PETSC_DETERMINE, data, handle));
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
    Matrix loads = own_rows_of(block);
    Matrix solutions = Matrix::Zero(size_, block.columns());
    if (is_direct_) {
      solve_together(loads, solutions);
    }
    for (Index column = 0; !is_direct_ && column < block.columns(); ++column) {
      iterate(&loads(0, column), &solutions(0, column));
    }
    block.matrix().topRows(interface_.n_inner) = solutions.topRows(interface_.n_inner);
    Block shared(interface_.size(), block.columns());
    shared.matrix().topRows(n_shared_) = solutions.bottomRows(n_shared_);
    interface_.ranks.sum(shared.values());
    interface_.hand_back(shared, block);
  }

  Interface interface_;
  MPI_Comm world_;
  bool is_direct_;
  int n_shared_;
  int size_;
  Owned<Mat, MatDestroy> matrix_;
  Owned<KSP, KSPDestroy> solver_;
};

std::unique_ptr<LinearSolver> make_solver(SolverKind kind, const SparseMatrix& lower,
                                          const Vector& values, SolveCounts& counts,
                                          const Interface& interface, int mpi_handle,
                                          int max_iterations) {
  const std::scoped_lock lock(petsc_mutex);
  return std::make_unique<PetscSolver>(kind, lower, values, counts, interface, mpi_handle,
                                       max_iterations);
}

}  // namespace

extern "C" const PetscPlugIn ohmlens_plug_in{make_solver};

}  // namespace ohmlens
