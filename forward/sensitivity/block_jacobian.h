#pragma once

#include <functional>
#include <vector>

#include "ohmlens/base/types.h"
#include "ohmlens/device/kernels/jacobian.h"
#include "ohmlens/forward/communicator.h"

namespace ohmlens {

/// A Jacobian in runs of 16 parameters, each of which keeps only the readings that sense it, in
/// single precision. What the others lose is summed over a group of 8 runs, and acts on the group's
/// mean relative change: small entries are many, and have one sign over wide regions. Each MPI rank
/// holds the entries of its subdomain.
class BlockJacobian {
 public:
  static constexpr Index run_length = kernels::run_length;
  static constexpr Index runs_per_group = kernels::runs_per_group;

  /// `scales` are the values of the parameters.
  BlockJacobian(Index n_readings, Vector scales, const Communicator& ranks = {});

  Index n_runs() const { return std::ssize(runs_); }
  /// Keeps the rows whose sum of |entry| x scale is above their threshold. A run of other ranks
  /// has no columns.
  void fill(const std::function<Matrix(Index)>& columns_of_run, const Vector& thresholds);

  Vector times(const Vector& v) const;
  Vector transpose_times(const Vector& w) const;
  Vector normal_times(const Vector& weights, const Vector& v) const {
    return transpose_times(weights.cwiseProduct(times(v)));
  }
  Vector normal_diagonal(const Vector& weights) const;

  struct Run {
    std::vector<int> readings;
    Eigen::Matrix<float, run_length, Eigen::Dynamic> entries;
  };

 private:
  template <class Kernel, class Dropped>
  Vector by_runs(const Kernel& kernel, const Dropped& of_dropped) const;

  void set(Index run, const Matrix& columns, const Vector& thresholds, Vector& dropped);
  /// The first parameter of a group, and their number.
  std::pair<Index, Index> span_of_group(Index group) const;

  Communicator ranks_;
  Index n_readings_;
  Vector scales_;
  Index n_parameters_;
  std::vector<Run> runs_;
  std::vector<Eigen::VectorXf> dropped_;  // by group; empty where nothing is
};

Vector scales_of_run(const Vector& scales, Index run);

/// The thresholds of a sparse Jacobian: a negligible share of each reading, doubled until a sample
/// of the runs stays within the limit of entries. `sizes_of` a run are the sums of |entry| x scale
/// in its rows.
Vector thresholds_to_drop(const Vector& readings, Index n_parameters,
                          const std::function<Vector(Index run)>& sizes_of,
                          const Communicator& ranks = {});

}  // namespace ohmlens
