#include <mpi.h>

#include <algorithm>
#include <cstdlib>
#include <mutex>

#include "ohmlens/forward/communicator.h"

namespace ohmlens {
namespace {

void initialize(bool is_launched_with_others) {
  int has_started = 0;
  MPI_Initialized(&has_started);
  if (has_started != 0) {
    return;
  }
  if (!is_launched_with_others) {  // Open MPI then needs no daemon and no network
    setenv("OMPI_MCA_ess_singleton_isolated", "1", 0);
    setenv("OMPI_MCA_pml", "ob1", 0);
    setenv("OMPI_MCA_btl", "self", 0);
  }
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &provided);
  std::atexit([] {
    int has_ended = 0;
    MPI_Finalized(&has_ended);
    if (has_ended == 0) {
      MPI_Finalize();
    }
  });
}

int start(bool is_launched_with_others, bool wants_all) {
  static std::once_flag once;
  std::call_once(once, initialize, is_launched_with_others);
  return MPI_Comm_c2f(wants_all ? MPI_COMM_WORLD : MPI_COMM_SELF);
}

Communicator::Shape shape_of(int handle) {
  Communicator::Shape shape;
  MPI_Comm_rank(MPI_Comm_f2c(handle), &shape.rank);
  MPI_Comm_size(MPI_Comm_f2c(handle), &shape.size);
  MPI_Comm machine = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_Comm_f2c(handle), MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
  MPI_Comm_size(machine, &shape.local_size);
  MPI_Comm_free(&machine);
  return shape;
}

template <class Number>
void sum(int handle, std::span<Number> values) {
  constexpr std::size_t piece = 1 << 20;  // bounds MPI's buffers
  for (std::size_t first = 0; first < values.size(); first += piece) {
    MPI_Allreduce(
        MPI_IN_PLACE, &values[first], static_cast<int>(std::min(piece, values.size() - first)),
        std::is_same_v<Number, double> ? MPI_DOUBLE : MPI_FLOAT, MPI_SUM, MPI_Comm_f2c(handle));
  }
}

double least(int handle, double value) {
  MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_MIN, MPI_Comm_f2c(handle));
  return value;
}

void abort_all(int handle, int status) { MPI_Abort(MPI_Comm_f2c(handle), status); }

}  // namespace

extern "C" const MpiPlugIn ohmlens_plug_in{start,      shape_of, sum<double>,
                                           sum<float>, least,    abort_all};

}  // namespace ohmlens
