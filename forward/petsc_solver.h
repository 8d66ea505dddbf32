#pragma once

#include <memory>

#include "ohmlens/forward/linear_solver.h"

namespace ohmlens {

/// A solver of PETSc for the symmetric matrix with this lower triangle, with its rows shared out
/// among all ranks: CG with hypre's or ML's multigrid, or MUMPS. Every rank passes the whole matrix
/// and the whole right-hand sides, and gets the whole solutions. A solve that does not converge
/// throws.
std::unique_ptr<LinearSolver> petsc_solver(SolverKind kind, const SparseMatrix& lower,
                                           const Vector& values, SolveCounts& counts,
                                           int max_iterations = 500);

}  // namespace ohmlens
