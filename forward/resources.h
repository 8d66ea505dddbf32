#pragma once

#include "ohmlens/base/options.h"
#include "ohmlens/base/remarks.h"
#include "ohmlens/forward/forward_model.h"

namespace ohmlens {

struct SolverOptions {
  static constexpr auto kind_names = "auto|direct|mumps|hypre|ml";

  std::optional<SolverKind> kind;
  std::optional<double> max_memory;

  void declare(OptionList& list) {
    list.choice(
        "Solver/Kind", kind, kind_names,
        "direct is our own Cholesky factorization. The others are PETSc's: MUMPS, or CG "
        "with the multigrid of hypre or Trilinos ML. All divide each matrix among MPI ranks. "
        "auto takes the first of direct, mumps and hypre that fits.");
    list.number("Solver/Max memory", max_memory, 0.01, 1e6, "auto",
                "In GB on each rank. auto is 85% of the rank's share of the machine.");
  }
};

/// What the libraries themselves take.
inline constexpr double program_bytes = 200e6;

/// The ranks, the device and the memory that a run may use.
class Resources {
 public:
  explicit Resources(const SolverOptions& options = {}, const Communicator& ranks = {},
                     bool has_users_mesh = false, DeviceKind device = DeviceKind::cpu);

  const Communicator& ranks() const { return ranks_; }
  DeviceKind device() const { return device_; }
  /// Less what is reserved.
  double bytes_per_rank() const { return bytes_per_rank_ - reserved_bytes_; }
  double reserved_bytes() const { return reserved_bytes_; }
  /// For what a run keeps beside its fits, such as the models of a series.
  void reserve(double bytes) { reserved_bytes_ += bytes; }
  bool has_users_mesh() const { return has_users_mesh_; }
  bool is_capped_by_user() const { return options_.max_memory.has_value(); }

  /// Throws an InputError that says what to change, if so many bytes would not fit on a rank beside
  /// those reserved. It names the need of the `whole_run`, if that is more.
  void require_room(double bytes, double whole_run = 0) const;

  /// Of each rank's subdomain, with a solver that fits. Notes its size.
  ForwardModel forward_model(const Domain& domain,
                             const std::function<Discretization(const Subdomain&)>& discretize,
                             Remarks& remarks) const;

 private:
  SolverOptions options_;
  Communicator ranks_;
  bool has_users_mesh_;
  DeviceKind device_;
  double bytes_per_rank_;
  double reserved_bytes_ = 0;
};

}  // namespace ohmlens
