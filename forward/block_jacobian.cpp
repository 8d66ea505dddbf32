#include "ohmlens/forward/block_jacobian.h"

#include <array>

#include "ohmlens/base/parallel_sum.h"
#include "ohmlens/base/simd.h"
#include "ohmlens/forward/ranks.h"

namespace ohmlens {
namespace {

constexpr int lanes_per_run = BlockJacobian::run_length / n_lanes;
using Floats = float __attribute__((vector_size(n_lanes * sizeof(float))));

const Floats* floats_of(const BlockJacobian::Run& run) {
  return reinterpret_cast<const Floats*>(run.entries.data());
}

OHMLENS_SIMD_KERNEL void add_run_times(const BlockJacobian::Run& run, const double* v,
                                       double* sums) {
  const Floats* entries = floats_of(run);
  for (const int reading : run.readings) {
    Lanes sum{};
    for (int lane = 0; lane < lanes_per_run; ++lane) {
      sum += __builtin_convertvector(*entries++, Lanes) * as_lanes(v)[lane];
    }
    sums[reading] += (sum[0] + sum[2]) + (sum[1] + sum[3]);
  }
}

OHMLENS_SIMD_KERNEL void weigh_run(const BlockJacobian::Run& run, const Vector& w, double* result) {
  const Floats* entries = floats_of(run);
  std::array<Lanes, lanes_per_run> sums{};
  for (const int reading : run.readings) {
    for (Lanes& sum : sums) {
      sum += w[reading] * __builtin_convertvector(*entries++, Lanes);
    }
  }
  std::ranges::copy(sums, as_lanes(result));
}

}  // namespace

BlockJacobian::BlockJacobian(Index n_readings, Index n_parameters)
    : n_readings_(n_readings),
      n_parameters_(n_parameters),
      runs_((n_parameters + run_length - 1) / run_length) {}

bool BlockJacobian::holds(Index run) const { return run % n_ranks() == rank(); }

void BlockJacobian::set(Index run, const Matrix& columns, const Vector& scales,
                        const Vector& thresholds) {
  Vector sizes = Vector::Zero(n_readings_);
  for (Index column = 0; column < columns.cols(); ++column) {
    sizes += scales[column] * columns.col(column).cwiseAbs();
  }
  Run& target = runs_[run];
  for (int reading = 0; reading < n_readings_; ++reading) {
    if (sizes[reading] > thresholds[reading]) {
      target.readings.push_back(reading);
    }
  }
  target.readings.shrink_to_fit();
  target.entries.setZero(run_length, std::ssize(target.readings));
  target.entries.topRows(columns.cols()) =
      columns(target.readings, Eigen::all).transpose().cast<float>();
}

Vector BlockJacobian::times(const Vector& v) const {
  Vector padded = Vector::Zero(n_runs() * run_length);
  padded.head(n_parameters_) = v;
  auto product =
      parallel_sum<Vector>(n_runs(), 16, n_readings_, 1, [&](Index begin, Index end, Vector& sum) {
        for (Index run = begin; run < end; ++run) {
          add_run_times(runs_[run], &padded[run * run_length], sum.data());
        }
      });
  sum_over_ranks({product.data(), static_cast<std::size_t>(product.size())});
  return product;
}

template <class Kernel>
Vector BlockJacobian::by_runs(const Kernel& kernel) const {
  Vector result(n_runs() * run_length);
  parallel_ranges(n_runs(), 16, [&](Index begin, Index end) {
    for (Index run = begin; run < end; ++run) {
      kernel(runs_[run], &result[run * run_length]);
    }
  });
  sum_over_ranks({result.data(), static_cast<std::size_t>(result.size())});
  return result.head(n_parameters_);
}

Vector BlockJacobian::transpose_times(const Vector& w) const {
  return by_runs([&](const Run& run, double* result) { weigh_run(run, w, result); });
}

Vector BlockJacobian::normal_diagonal(const Vector& weights) const {
  return by_runs([&](const Run& run, double* result) {
    Eigen::Map<Vector>(result, run_length) =
        run.entries.cast<double>().cwiseAbs2() * Vector(weights(run.readings));
  });
}

}  // namespace ohmlens
