#include "ohmlens/forward/ranks.h"

#include <mpi.h>

#include <algorithm>
#include <cstdlib>

namespace ohmlens {
namespace {

struct World {
  bool is_ours = false;
  int rank = 0;
  int size = 1;
  int local_size = 1;
};

World world;

bool is_launched_with_others() {
  return std::ranges::any_of(std::initializer_list<const char*>{"OMPI_COMM_WORLD_SIZE", "PMI_SIZE",
                                                                "SLURM_STEP_NUM_TASKS"},
                             [](const char* name) {
                               const char* size = std::getenv(name);
                               return size != nullptr && std::atoi(size) > 1;
                             });
}

}  // namespace

void require_mpi() {
  int has_started = 0;
  MPI_Initialized(&has_started);
  if (has_started != 0) {
    return;
  }
  if (!is_launched_with_others()) {  // Open MPI then needs no daemon and no network
    setenv("OMPI_MCA_ess_singleton_isolated", "1", 0);
    setenv("OMPI_MCA_pml", "ob1", 0);
    setenv("OMPI_MCA_btl", "self", 0);
  }
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  world.is_ours = true;
  MPI_Comm_rank(MPI_COMM_WORLD, &world.rank);
  MPI_Comm_size(MPI_COMM_WORLD, &world.size);
  MPI_Comm machine = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
  MPI_Comm_size(machine, &world.local_size);
  MPI_Comm_free(&machine);
}

void join_ranks() {
  if (is_launched_with_others()) {
    require_mpi();
  }
}

void leave_ranks(bool all_get_here, int status) {
  if (world.size > 1 && !all_get_here) {
    MPI_Abort(MPI_COMM_WORLD, status);
  }
  if (world.is_ours) {
    MPI_Finalize();
  }
}

int rank() { return world.rank; }

int n_ranks() { return world.size; }

int n_local_ranks() { return world.local_size; }

void sum_over_ranks(std::span<double> values) {
  constexpr std::size_t piece = 1 << 22;  // bounds MPI's buffers
  for (std::size_t first = 0; world.size > 1 && first < values.size(); first += piece) {
    MPI_Allreduce(MPI_IN_PLACE, &values[first],
                  static_cast<int>(std::min(piece, values.size() - first)), MPI_DOUBLE, MPI_SUM,
                  MPI_COMM_WORLD);
  }
}

double least_over_ranks(double value) {
  if (world.size > 1) {
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_MIN, MPI_COMM_WORLD);
  }
  return value;
}

bool on_any_rank(bool condition) { return least_over_ranks(condition ? 0 : 1) == 0; }

}  // namespace ohmlens
