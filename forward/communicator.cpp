#include "ohmlens/forward/communicator.h"

#include <algorithm>
#include <cstdlib>

#include "ohmlens/base/plug_in.h"
#include "ohmlens/base/text_file.h"

namespace ohmlens {
namespace {

bool is_launched_with_others() {
  return std::ranges::any_of(std::initializer_list<const char*>{"OMPI_COMM_WORLD_SIZE", "PMI_SIZE",
                                                                "SLURM_STEP_NUM_TASKS"},
                             [](const char* name) {
                               const char* size = std::getenv(name);
                               return size != nullptr && parse_number(size) > 1;
                             });
}

const MpiPlugIn& mpi() { return plug_in<MpiPlugIn>(); }

}  // namespace

Communicator::Communicator(int handle) : handle_(handle), shape_(mpi().shape_of(handle)) {}

Communicator Communicator::world() {
  return Communicator(mpi().start(is_launched_with_others(), true));
}

Communicator Communicator::of_launcher() {
  return is_launched_with_others() ? world() : Communicator();
}

int Communicator::handle() const {
  return handle_ ? *handle_ : mpi().start(is_launched_with_others(), false);
}

void Communicator::sum(std::span<double> values) const {
  if (size() > 1) {
    mpi().sum(handle(), values);
  }
}

void Communicator::sum(std::span<float> values) const {
  if (size() > 1) {
    mpi().sum_floats(handle(), values);
  }
}

double Communicator::sum(double value) const {
  sum({&value, 1});
  return value;
}

double Communicator::least(double value) const {
  return size() > 1 ? mpi().least(handle(), value) : value;
}

void Communicator::abort(int status) const {
  if (size() > 1) {
    mpi().abort(handle(), status);
  }
}

}  // namespace ohmlens
