#pragma once

#include <vector>

#include "ohmlens/base/types.h"

namespace ohmlens {

/// A Jacobian in runs of 16 parameters, each of which keeps only the readings that sense it, in
/// single precision. MPI ranks hold the runs in turn, and add up their products.
class BlockJacobian {
 public:
  static constexpr Index run_length = 16;

  BlockJacobian(Index n_readings, Index n_parameters);

  Index n_runs() const { return std::ssize(runs_); }
  bool holds(Index run) const;
  /// Keeps the rows of a run's columns whose sum of |entry| x scale is above their threshold.
  /// Several threads may set different runs.
  void set(Index run, const Matrix& columns, const Vector& scales, const Vector& thresholds);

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
  template <class Kernel>
  Vector by_runs(const Kernel& kernel) const;

  Index n_readings_;
  Index n_parameters_;
  std::vector<Run> runs_;
};

}  // namespace ohmlens
