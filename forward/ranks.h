#pragma once

#include <span>

// The processes of an MPI run all hold the same problem and take the same steps. They share out the
// factorizations, the solves and the Jacobian, and add up the results. Only the main thread calls
// these functions, and all ranks call those that communicate together.

namespace ohmlens {

/// Starts MPI if a launcher such as mpirun has started several processes.
void join_ranks();
/// Starts MPI in any case, for a library that needs it.
void require_mpi();
/// Ends MPI if it was started. After a failure on some ranks only, it ends all with `status`.
void leave_ranks(bool all_get_here, int status);

int rank();
int n_ranks();
/// Those that share this machine's memory.
int n_local_ranks();

void sum_over_ranks(std::span<double> values);
bool on_any_rank(bool condition);
double least_over_ranks(double value);

}  // namespace ohmlens
