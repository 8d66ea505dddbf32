#include "ohmlens/forward/sensitivity/block_jacobian.h"

#include <array>

#include "ohmlens/base/parallel_sum.h"
#include "ohmlens/base/simd.h"
#include "ohmlens/forward/communicator.h"
#include "ohmlens/forward/sensitivity/response.h"

namespace ohmlens {
namespace {

/// A sparse Jacobian drops a run of parameters that changes a reading by less than this share of
/// it, when their conductivities change by a factor of e.
constexpr double negligible_share = 1e-4;
constexpr int lanes_per_run = BlockJacobian::run_length / n_lanes;

OHMLENS_SIMD_KERNEL void add_run_times(const BlockJacobian::Run& run, const double* v,
                                       double* sums) {
  const float* entries = run.entries.data();
  Lanes wide;
  for (const int reading : run.readings) {
    Lanes sum{};
    read_ahead(entries);
    for (int lane = 0; lane < lanes_per_run; ++lane, entries += n_lanes) {
      widen(entries, wide);
      sum += wide * as_lanes(v)[lane];
    }
    sums[reading] += (sum[0] + sum[2]) + (sum[1] + sum[3]);
  }
}

OHMLENS_SIMD_KERNEL void weigh_run(const BlockJacobian::Run& run, const Vector& w, double* result) {
  const float* entries = run.entries.data();
  Lanes wide;
  std::array<Lanes, lanes_per_run> sums{};
  for (const int reading : run.readings) {
    read_ahead(entries);
    for (Lanes& sum : sums) {
      widen(entries, wide);
      entries += n_lanes;
      sum += w[reading] * wide;
    }
  }
  std::ranges::copy(sums, as_lanes(result));
}

}  // namespace

BlockJacobian::BlockJacobian(Index n_readings, Vector scales, const Communicator& ranks)
    : ranks_(ranks),
      n_readings_(n_readings),
      scales_(std::move(scales)),
      n_parameters_(scales_.size()),
      runs_((n_parameters_ + run_length - 1) / run_length),
      dropped_((n_runs() + runs_per_group - 1) / runs_per_group) {}

std::pair<Index, Index> BlockJacobian::span_of_group(Index group) const {
  const Index first = group * runs_per_group * run_length;
  return {first, std::min(runs_per_group * run_length, n_parameters_ - first)};
}

void BlockJacobian::fill(const std::function<Matrix(Index)>& columns_of_run,
                         const Vector& thresholds) {
  parallel_ranges(n_runs(), runs_per_group, [&](Index begin, Index end) {
    const Index group = begin / runs_per_group;
    Vector dropped = Vector::Zero(n_readings_);
    for (Index run = begin; run < end; ++run) {
      set(run, columns_of_run(run), thresholds, dropped);
    }
    if (!dropped.isZero(0)) {
      dropped_[group] = dropped.cast<float>();
    }
  });
}

void BlockJacobian::set(Index run, const Matrix& columns, const Vector& thresholds,
                        Vector& dropped) {
  if (columns.cols() == 0) {
    return;
  }
  Vector sizes = Vector::Zero(n_readings_);
  Vector sums = Vector::Zero(n_readings_);
  for (Index column = 0; column < columns.cols(); ++column) {
    sizes += scales_[run * run_length + column] * columns.col(column).cwiseAbs();
    sums += scales_[run * run_length + column] * columns.col(column);
  }
  Run& target = runs_[run];
  for (int reading = 0; reading < n_readings_; ++reading) {
    if (sizes[reading] > thresholds[reading]) {
      target.readings.push_back(reading);
    } else {
      dropped[reading] += sums[reading];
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
          if (const Index group = run / runs_per_group;
              run % runs_per_group == 0 && dropped_[group].size() > 0) {
            const auto [first, count] = span_of_group(group);
            sum += v.segment(first, count).cwiseQuotient(scales_.segment(first, count)).mean() *
                   dropped_[group].cast<double>();
          }
        }
      });
  return ranks_.summed(std::move(product));
}

template <class Kernel, class Dropped>
Vector BlockJacobian::by_runs(const Kernel& kernel, const Dropped& of_dropped) const {
  Vector result(n_runs() * run_length);
  parallel_ranges(n_runs(), runs_per_group, [&](Index begin, Index end) {
    for (Index run = begin; run < end; ++run) {
      kernel(runs_[run], &result[run * run_length]);
    }
    if (const Index group = begin / runs_per_group; dropped_[group].size() > 0) {
      const auto [first, count] = span_of_group(group);
      result.segment(first, count) +=
          of_dropped(dropped_[group],
                     (static_cast<double>(count) * scales_.segment(first, count)).cwiseInverse());
    }
  });
  return ranks_.summed<Vector>(result.head(n_parameters_));
}

Vector BlockJacobian::transpose_times(const Vector& w) const {
  return by_runs([&](const Run& run, double* result) { weigh_run(run, w, result); },
                 [&](const Eigen::VectorXf& dropped, const Vector& shares) -> Vector {
                   return dropped.cast<double>().dot(w) * shares;
                 });
}

Vector BlockJacobian::normal_diagonal(const Vector& weights) const {
  return by_runs(
      [&](const Run& run, double* result) {
        Eigen::Map<Vector>(result, run_length) =
            run.entries.cast<double>().cwiseAbs2() * Vector(weights(run.readings));
      },
      [&](const Eigen::VectorXf& dropped, const Vector& shares) -> Vector {
        return dropped.cast<double>().cwiseAbs2().dot(weights) * shares.cwiseAbs2();
      });
}

Vector scales_of_run(const Vector& scales, Index run) {
  const Index first = run * BlockJacobian::run_length;
  return scales.segment(first, std::min(Index{BlockJacobian::run_length}, scales.size() - first));
}

Vector thresholds_to_drop(const Vector& readings, Index n_parameters,
                          const std::function<Vector(Index)>& sizes_of, const Communicator& ranks) {
  constexpr Index n_samples = 128;
  constexpr int max_doublings = 8;
  constexpr Index run_length = BlockJacobian::run_length;
  const Index n_runs = (n_parameters + run_length - 1) / run_length;
  const Index stride = std::max<Index>(n_runs / n_samples, 8);
  Matrix kept = Matrix::Zero(max_doublings, n_runs / stride);
  parallel_for(kept.cols(), [&](Index sample) {
    const Vector sizes = sizes_of(sample * stride + stride / 2);
    for (int doubling = 0; doubling < max_doublings; ++doubling) {
      kept(doubling, sample) = static_cast<double>(
          (sizes.array() > std::ldexp(negligible_share, doubling) * readings.array().abs())
              .count());
    }
  });
  kept = ranks.summed(std::move(kept));
  int doubling = 0;
  while (doubling < max_doublings && kept.row(doubling).sum() * stride * run_length >
                                         1.0 * max_entries_per_reading * readings.size()) {
    ++doubling;
  }
  return std::ldexp(negligible_share, doubling) * readings.cwiseAbs();
}

}  // namespace ohmlens
