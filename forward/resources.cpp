#include "ohmlens/forward/resources.h"

#include <array>
#include <cmath>
#include <format>

#include "ohmlens/base/input_error.h"
#include "ohmlens/base/limits.h"
#include "ohmlens/device/device.h"

namespace ohmlens {
namespace {

constexpr double usable_share = 0.85;    // of the machine's memory; the rest is the system's
constexpr double bytes_per_cell = 3200;  // a tetrahedron, or a triangle with 10 wavenumbers
/// Of an inversion that saves what it can, in 2D and 3D. Only a refusal quotes it.
constexpr std::array bytes_per_cell_of_a_run{16'000.0, 8'000.0};
constexpr double lasting_share = 0.6;  // of the peak while a mesh is discretized
constexpr double solvers_share = 0.7;  // of what is left then; the rest is for the fields

}  // namespace

Resources::Resources(const SolverOptions& options, const Communicator& ranks, bool has_users_mesh,
                     DeviceKind device)
    : options_(options),
      ranks_(ranks),
      has_users_mesh_(has_users_mesh),
      device_(device),
      bytes_per_rank_(ranks.least(std::min(
          usable_share * own_memory_limit(),
          options.max_memory ? 1e9 * *options.max_memory
                             : usable_share * shared_memory_limit() / ranks.local_size()))) {
  if (device != DeviceKind::cpu && ranks.size() > 1) {
    throw InputError("a device other than cpu needs one MPI rank");
  }
  if (device != DeviceKind::cpu &&
      options.kind.value_or(SolverKind::direct) != SolverKind::direct) {
    throw InputError("a device other than cpu needs Solver/Kind = auto or direct");
  }
  device_of(device);  // so that a missing one shows before any work
}

void Resources::require_room(double bytes, double whole_run) const {
  if (bytes > bytes_per_rank()) {
    const bool is_users = options_.max_memory && 1e9 * *options_.max_memory <= bytes_per_rank_;
    throw InputError(std::format(
        "this run needs about {:.3g} GB of memory{}, but {} is {:.3g} GB; raise Mesh/Cell size, "
        "lower Mesh/Refinement or Mesh/Depth, split the survey, or {}",
        1e-9 * (std::max(bytes, whole_run) + reserved_bytes_),
        ranks_.size() > 1 ? " on each rank" : "",
        is_users                         ? "Solver/Max memory"
        : std::isfinite(address_limit()) ? "what ulimit leaves beside the libraries"
                                         : "the limit",
        1e-9 * bytes_per_rank_,
        options_.kind     ? "set Solver/Kind = auto"
        : has_users_mesh_ ? "coarsen Mesh/File"
                          : "allow more memory"));
  }
}

ForwardModel Resources::forward_model(
    const Domain& domain, const std::function<Discretization(const Subdomain&)>& discretize,
    Remarks& remarks) const {
  const Mesh& forward_mesh = domain.forward_mesh;
  const double n_cells = 1.0 * forward_mesh.n_cells() / ranks_.size();
  const double set_up = program_bytes + bytes_per_cell * n_cells;
  const double whole_run =
      program_bytes + bytes_per_cell_of_a_run[forward_mesh.dimension - 2] * n_cells;
  require_room(set_up, whole_run);
  if (ranks_.any(ranks_.least(n_cells) != n_cells)) {
    throw InputError(
        "the ranks have made different meshes; give them all the same files and program");
  }
  ForwardModel model(discretize(subdomain_of(domain, ranks_)),
                     {options_.kind, solvers_share * (bytes_per_rank_ - lasting_share * set_up),
                      device_of(device_)});
  const Discretization& patches = model.discretization();
  const Index count = patches.n_wavenumbers();
  remarks.note(std::format(
      "Mesh: {} parameter cells in all, {} unknowns{}. Solver: {}{}.", patches.n_parameters(),
      patches.n_unknowns_in_all(), count > 1 ? std::format(", {} wavenumbers", count) : "",
      name_among(SolverOptions::kind_names, 1 + std::to_underlying(model.solver_kind())),
      ranks_.size() > 1              ? std::format(", on {} ranks", ranks_.size())
      : model.on_device() != nullptr ? ", on " + device_of(device_)->name()
                                     : ""));
  require_room(lasting_share * set_up + model.solver_bytes(), whole_run);
  return model;
}

}  // namespace ohmlens
