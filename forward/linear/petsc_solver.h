#pragma once

#include <memory>

#include "ohmlens/base/plug_in.h"
#include "ohmlens/forward/division/interface.h"
#include "ohmlens/forward/linear/linear_solver.h"

namespace ohmlens {

struct PetscPlugIn {
  static constexpr auto name = "petsc";

  std::unique_ptr<LinearSolver> (*solver)(SolverKind, const SparseMatrix& lower,
                                          const Vector& values, SolveCounts&, const Interface&,
                                          int mpi_handle, int max_iterations);
};

/// A solver of PETSc for the symmetric matrix with this lower triangle, or this rank's part of it:
/// CG with hypre's or ML's multigrid, or MUMPS. A solve that does not converge throws.
inline std::unique_ptr<LinearSolver> petsc_solver(SolverKind kind, const SparseMatrix& lower,
                                                  const Vector& values, SolveCounts& counts,
                                                  const Interface& interface,
                                                  int max_iterations = 500) {
  return plug_in<PetscPlugIn>().solver(kind, lower, values, counts, interface,
                                       interface.ranks.handle(), max_iterations);
}

}  // namespace ohmlens
